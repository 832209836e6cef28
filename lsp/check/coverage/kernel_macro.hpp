// Finds the C files that cannot be built without the text that their host puts in front.
#pragma once

#include <optional>
#include <string>

#include "lsp/diagnostics/diagnostic.hpp"
#include "lsp/workspace/project.hpp"

namespace oclsp {

struct KernelMacroGap {
  /// The warning's message, without its "not checked".
  std::string reason;
  Diagnostic warning;
};

/// Set if the source marks its kernels with a macro such as `KERNEL`, and nothing defines that. It is meant
/// for a source that no program uses.
std::optional<KernelMacroGap> kernelMacroGapIn(const SourceId& source, Project& project);

}  // namespace oclsp
