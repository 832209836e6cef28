// What the fuzz targets share: cutting an input into texts, and the checks of their results.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

#include "base/encoding.hpp"
#include "base/strings.hpp"
#include "lsp/cli/report/snippet.hpp"
#include "lsp/diagnostics/diagnostic.hpp"

namespace oclsp::fuzz {

/// Parts an input that holds several texts.
inline constexpr char separator = '\f';

/// What comes before the first `mark`, and what comes after it.
inline std::pair<std::string_view, std::string_view> cutAt(std::string_view input, char mark) {
  const size_t end = std::min(input.find(mark), input.size());
  return {input.substr(0, end), input.substr(std::min(end + 1, input.size()))};
}

inline TextPtr textOf(std::string_view bytes) {
  return makeText(decodeText(bytes).text.value_or(toValidUtf8(bytes)));
}

inline void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

inline bool liesIn(Span span, std::string_view text) {
  return span.begin <= span.end && span.end <= text.size();
}

inline bool isViewOf(std::string_view part, std::string_view whole) {
  return part.empty() ||
         (part.data() >= whole.data() && part.data() + part.size() <= whole.data() + whole.size());
}

inline void requireInText(const Location& location) {
  require(location.text && liesIn(location.span, location.text->view()), "a location lies in its text");
}

inline void requireShowable(const std::vector<Diagnostic>& diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics) {
    require(isValidUtf8(diagnostic.message), "a message is UTF-8");
    requireInText(diagnostic.location);
    require(isValidUtf8(snippetOf(diagnostic.location).line), "a snippet is UTF-8");
    for (const Note& note : diagnostic.notes) {
      require(isValidUtf8(note.message), "a note is UTF-8");
      if (note.location) requireInText(*note.location);
    }
  }
}

inline void requirePrintable(std::string_view text) {
  require(printable(text) == text, "what is shown cannot steer a terminal");
}

}  // namespace oclsp::fuzz
