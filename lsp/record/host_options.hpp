// Respells a host's options so that they hold in any checkout of the workspace.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lsp/record/journal.hpp"
#include "lsp/record/recording_root.hpp"

namespace oclsp {

struct PortableOptions {
  /// One option in each. A malformed one is left out.
  std::vector<std::string> spelled;
  /// Where the unit's includes are looked for, as canonical paths.
  std::vector<Path> includeDirs;
};

/// Paths in the workspace, or in an installed copy of it, become relative or use `${root}`.
PortableOptions portableOptionsOf(const HostUnit& unit, RecordingRoot& workspace);
std::vector<std::string> linkOptionsOf(const HostProgram& program);

/// Puts `${root}` for each mention of that folder.
std::string withRootVariable(std::string_view text, const Path& root);

}  // namespace oclsp
