// Matches the names that the compiler did not resolve: in skipped branches, in the bodies of macros, in
// attributes and in code that has errors. A rename that missed them would break the program on another
// device.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "lsp/analysis/symbol.hpp"
#include "lsp/syntax/token_buffer.hpp"

namespace oclsp::analysis {

/// What the walk through the compiler's syntax tree has found.
struct ParsedNames {
  /// Whether the compiler resolved the name that stands there.
  std::function<bool(FileSpan)> isResolved;
  /// All symbols of a name, as indexes into the findings, in the order of their declarations.
  std::function<std::vector<uint32_t>(std::string_view)> symbolsNamed;
  /// Whether the request asks about the name.
  std::function<bool(std::string_view)> isWanted;
};

/// Adds each such name of one file to `findings`: as an occurrence if its spelling and scope match a symbol,
/// and otherwise as an unresolved name. It also adds the parameters of macros.
void matchUnparsedNames(uint32_t file, const TokenBuffer& tokens, const ParsedNames& parsed,
                        Findings& findings);

}  // namespace oclsp::analysis
