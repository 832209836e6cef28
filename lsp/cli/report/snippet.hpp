// A line of source as a terminal shows it, with marks under a part of it.
#pragma once

#include <string>
#include <string_view>

#include "lsp/syntax/location.hpp"

namespace oclsp {

/// The width of `text` in a terminal's cells. It must be valid UTF-8 without tabs.
size_t displayWidth(std::string_view text);

struct MarkedLine {
  /// Printable, with tabs expanded, and cut around the marks if it is long.
  std::string line;
  /// Spaces, a caret and tildes.
  std::string marks;
};

/// Shows the line in which the location begins.
MarkedLine snippetOf(const Location& location);

}  // namespace oclsp
