// The index knows only files with an OpenCL extension, and only the includes that they spell. A rename has to
// reach every program that `oclsp check` would build.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "lsp/language/reader.hpp"

namespace oclsp::language {

struct WorkspaceFiles {
  /// Those with an OpenCL extension, those that the settings describe, and kernels in `.c` files, in order.
  std::vector<std::string> checked;
  /// Those with an OpenCL extension that the settings exclude.
  std::vector<std::string> excluded;
};

Task<WorkspaceFiles> findWorkspaceFiles(Reader& reader);

/// The programs of `files` that read one of the `headers` although the index does not say so, as through
/// `-include` or a name that macros compute.
Task<std::vector<ProgramPtr>> findUnindexedReaders(Reader& reader, const WorkspaceFiles& files,
                                                   std::set<std::string> headers);

}  // namespace oclsp::language
