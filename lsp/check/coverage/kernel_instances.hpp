// Gives kernels the names that their macros make where they stand, once for each #include of a template.
#pragma once

#include <vector>

#include "lsp/check/coverage/kernel_definitions.hpp"

namespace oclsp {

/// The unit's kernels, in the order of the sources and of their text. A skipped branch of `#if` sees its own
/// definitions, and nothing after it does. If several lines include a file whose kernels macros name, each
/// of those lines counts as defining them too.
std::vector<KernelDefinition> kernelInstancesIn(const PreparedUnit& unit);

}  // namespace oclsp
