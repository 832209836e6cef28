// A quick guess at which files a source may include, for indexing a whole workspace.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace oclsp {

/// Stands in a list of mentions for an include whose name macros compute.
inline constexpr std::string_view computedMention = "/";

/// The file names, without folders, on the `#include` and `#define` lines of `text`, sorted. The result may
/// have too many names, since it only picks the files that are worth preprocessing. It searches the raw text
/// and lexes nothing, because it runs on every OpenCL file and header of the workspace.
std::vector<std::string> mentionedNames(std::string_view text);

}  // namespace oclsp
