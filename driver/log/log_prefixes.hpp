// What loggers and test runners put before each line: time stamps, tags, process numbers and the like.
#pragma once

#include <span>
#include <string_view>

namespace oclsp {

/// Removes the usual prefixes, and any other that stands before both a line of source and its caret.
void removePrefixes(std::span<std::string_view> lines);

}  // namespace oclsp
