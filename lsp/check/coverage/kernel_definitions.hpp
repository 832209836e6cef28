// Finds the kernels that a unit's files define, in every branch of `#if`.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lsp/preprocess/prepared_unit.hpp"
#include "lsp/syntax/token_buffer.hpp"

namespace oclsp {

struct KernelDefinition {
  /// An index into the unit's sources.
  size_t source = 0;
  /// As written, or as the macro that makes the kernel's head gives it.
  std::string name;
  /// In the file's code: the name, or that macro's.
  Span span;
  /// Where the body opens. Heads in several branches may share one.
  size_t brace = 0;
};

/// In the order of the sources and of their text. A macro that has `kernel` in any of its definitions counts
/// wherever it is used, and may give several.
std::vector<KernelDefinition> kernelDefinitionsIn(const PreparedUnit& unit);

/// The names of the kernels that the expansion of a macro defines, if the token `following` comes after it.
std::vector<std::string> kernelNamesIn(std::span<const Token> expansion, std::string_view following);

/// The word and the argument lists that follow it, as text. It ends early at a brace or semicolon.
std::string macroUseAt(TokenRef word);

/// Whether the text after `#define` gives its macro nothing to expand to.
bool definesEmptyMacro(std::string_view definition);

}  // namespace oclsp
