#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "base/text.hpp"

namespace oclsp::assist {

struct Edit {
  Span span;
  std::string text;
};

inline Edit insertion(size_t offset, std::string text) {
  return {{offset, offset}, std::move(text)};
}

/// The line ending that `text` uses first, which new lines should have too.
inline std::string lineEndingOf(std::string_view text) {
  const size_t end = text.find_first_of("\r\n");
  if (end == std::string_view::npos || text[end] == '\n') return "\n";
  return text.substr(end).starts_with("\r\n") ? "\r\n" : "\r";
}

}  // namespace oclsp::assist
