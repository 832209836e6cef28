// A quick guess at which files a source may include, for indexing a whole workspace.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace oclsp {

/// Stands in a list of mentions for an include whose name macros compute.
inline constexpr std::string_view computedMention = "/";

/// The file names, without folders, on the `#include` and `#define` lines of `text`, sorted. It errs towards
/// too many: assembling a program has the last word.
std::vector<std::string> mentionedNames(std::string_view text);

}  // namespace oclsp
