// A line of source as a terminal shows it, with marks under a part of it.
#pragma once

#include <string>

#include "lsp/syntax/location.hpp"

namespace oclsp {

struct MarkedLine {
  /// Printable, with tabs expanded, and cut around the marks if it is long.
  std::string line;
  /// Spaces, a caret and tildes.
  std::string marks;
};

/// Shows the line in which the location begins.
MarkedLine snippetOf(const Location& location);

}  // namespace oclsp
