// Gives kernels the names that their macros make where they stand, once for each #include of a template.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "lsp/check/kernel_definitions.hpp"
#include "lsp/source/lexer.hpp"

namespace oclsp {

/// The unit's kernels, in the order of the sources and of their text. A skipped branch of `#if` sees its own
/// definitions, and nothing after it does. If several lines include a file whose kernels macros name, each
/// of those lines counts as defining them too.
std::vector<KernelDefinition> kernelInstancesIn(const Assembly& unit);

/// The kernels that tokens define in which no macro is left to expand.
std::vector<std::string> kernelNamesIn(std::span<const Token> tokens);

/// Whether the text after `#define` gives its macro nothing to expand to.
bool definesEmptyMacro(std::string_view definition);

}  // namespace oclsp
