#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/text.hpp"

namespace oclsp::ide {

struct Edit {
  Span span;
  std::string text;
};

inline Edit insertion(size_t offset, std::string text) {
  return {{offset, offset}, std::move(text)};
}

/// A `part` of `text` after the edits, which lie within it and are in order.
inline std::string withEdits(std::string_view text, Span part, std::span<const Edit> edits) {
  std::string edited;
  for (const Edit& edit : edits) {
    edited.append(text.substr(part.begin, edit.span.begin - part.begin)).append(edit.text);
    part.begin = edit.span.end;
  }
  return edited.append(text.substr(part.begin, part.size()));
}

/// The line ending that `text` uses first, which new lines should have too.
inline std::string lineEndingOf(std::string_view text) {
  const size_t end = text.find_first_of("\r\n");
  if (end == std::string_view::npos || text[end] == '\n') return "\n";
  return text.substr(end).starts_with("\r\n") ? "\r\n" : "\r";
}

}  // namespace oclsp::ide
