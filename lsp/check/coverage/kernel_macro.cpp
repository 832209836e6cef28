#include "lsp/check/coverage/kernel_macro.hpp"

#include <fmt/core.h>

#include "lsp/workspace/file_role.hpp"

namespace oclsp {

std::optional<KernelMacroGap> kernelMacroGapIn(const SourceId& source, Project& project) {
  // Host code comes here on each keystroke, and its headers need not be read.
  const SourcePtr file = project.load(source).file;
  if (!file || !marksKernelsWithMacro(*file) || project.configuration().excludes(source)) return std::nullopt;
  const auto macro =
      undefinedKernelMacro(*project.prepare(project.configuration().programAlone(source)->units.front()));
  if (!macro) return std::nullopt;
  const std::string reason = fmt::format(
      "its kernels are marked with '{}', which it does not define. Run the host under `oclsp record`, or "
      R"(give this file an entry in oclsp.json with "defines" or "prepend")",
      macro->spelling());
  return KernelMacroGap{reason,
                        {.kind = DiagnosticKind::NotChecked,
                         .severity = Severity::Warning,
                         .location = *macro,
                         .message = "not checked: " + reason,
                         .code = notCheckedCode}};
}

}  // namespace oclsp
