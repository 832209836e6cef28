// Which of a unit's kernels the preprocessor lets through to the compiler.
#pragma once

#include <string>
#include <vector>

#include "lsp/check/builder.hpp"
#include "lsp/check/coverage/guards.hpp"
#include "lsp/check/coverage/kernel_definitions.hpp"

namespace oclsp {

struct KernelSite {
  KernelDefinition definition;
  SkipReason skip;
  bool reached = true;
};

/// For one unit on one device. Only the device's compiler knows all of its own macros and tests, so it is
/// asked whenever a kernel depends on a condition: it gets the unit's directives with none of the code. The
/// answer holds until a directive changes.
class KernelReachability {
 public:
  /// Whether `ask` would start a build.
  bool needsCompiler(const PreparedUnitPtr& unit);
  /// This object must outlive the task.
  Task<bool> ask(Builder builder, PreparedUnitPtr unit);

  /// All count as reached until the compiler has been asked. If it gave no answer, as after an include that
  /// is missing, oclsp's own reading of the directives decides.
  std::vector<KernelSite> kernelsOf(const PreparedUnitPtr& unit);

 private:
  struct MarkerProbe {
    /// For each of the unit's generated files, its directives. Between them stands the definition of a marker
    /// macro wherever a kernel stood.
    std::vector<std::string> texts;
    std::vector<std::string> markers;
    /// For each kernel, the markers at its name and at its brace.
    std::vector<std::pair<size_t, size_t>> markersOfKernel;
  };

  void read(const PreparedUnitPtr& unit);

  PreparedUnitPtr unit_;
  std::vector<KernelSite> kernels_;
  /// Empty if no kernel depends on a condition.
  MarkerProbe probe_;
  /// The texts that `answer_` is about.
  std::vector<std::string> asked_;
  MacroValues answer_;
};

}  // namespace oclsp
