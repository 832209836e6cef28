// Finds host code that names no kernel, or passes what the kernel does not take.
#pragma once

#include <vector>

#include "lsp/diagnostics/diagnostic.hpp"
#include "lsp/workspace/project.hpp"

namespace oclsp {

struct LaunchVerdict {
  /// With a warning if the file could not be read.
  std::vector<Diagnostic> warnings;
  /// Whether any of its names could be judged.
  bool checkedAny = false;
};

Task<LaunchVerdict> checkLaunches(Project* project, HostFilePtr host);

}  // namespace oclsp
