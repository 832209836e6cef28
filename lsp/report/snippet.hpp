// A line of source as a terminal shows it, with marks under a part of it.
#pragma once

#include <string>
#include <string_view>

#include "lsp/source/location.hpp"

namespace oclsp {

/// How many cells of a terminal valid UTF-8 without tabs takes.
size_t displayWidth(std::string_view text);

struct Snippet {
  /// Printable, with tabs expanded, and cut around the marks if it is long.
  std::string line;
  /// Spaces, a caret and tildes.
  std::string marks;
};

/// Of the line in which the location begins.
Snippet snippetOf(const Location& location);

}  // namespace oclsp
