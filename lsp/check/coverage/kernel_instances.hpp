// Gives kernels the names that their macros make where they stand, once for each #include of a template.
#pragma once

#include <vector>

#include "lsp/check/coverage/kernel_definitions.hpp"

namespace oclsp {

/// The unit's kernels, in the order of the sources and of their text. A macro that a skipped branch of `#if`
/// defines holds only inside that branch. If a file names its kernels through macros and is included several
/// times, each `#include` line counts as a definition of them too.
std::vector<KernelDefinition> kernelInstancesIn(const PreparedUnit& unit);

}  // namespace oclsp
