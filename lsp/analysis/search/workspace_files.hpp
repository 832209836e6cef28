// The index knows only files with an OpenCL extension, and only the includes that they spell. A rename has to
// reach every program that `oclsp check` would build.
#pragma once

#include <set>
#include <vector>

#include "lsp/analysis/unit_reader.hpp"

namespace oclsp::analysis {

struct WorkspaceFiles {
  /// Those with an OpenCL extension, those that the settings describe, and kernels in `.c` files, in order.
  std::vector<SourceId> checked;
  /// Those with an OpenCL extension that the settings exclude.
  std::vector<SourceId> excluded;
};

Task<WorkspaceFiles> findWorkspaceFiles(UnitReader& reader);

/// The programs of `files` that read one of the `headers` although the index does not say so, as through
/// `-include` or a name that macros compute.
Task<std::vector<ProgramPtr>> findUnindexedReaders(UnitReader& reader, const WorkspaceFiles& files,
                                                   std::set<SourceId> headers);

}  // namespace oclsp::analysis
