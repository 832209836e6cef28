// Reads one place of a long file without reading all that comes before it.
#pragma once

#include <algorithm>
#include <optional>

#include "lsp/source/lexer.hpp"
#include "lsp/source/source_file.hpp"

namespace oclsp {

/// Where the last function before `offset` begins, or 0: a place outside all comments and brackets.
inline size_t topLevelBefore(const SourceFile& file, size_t offset) {
  size_t start = 0;
  for (const FunctionShape& function : file.outline().functions) {
    if (function.extent.begin <= offset) start = std::max(start, function.extent.begin);
  }
  return start;
}

/// `tokenAt` in the file's code.
inline std::optional<Token> tokenNear(const SourceFile& file, size_t offset) {
  const size_t start = topLevelBefore(file, offset);
  std::optional<Token> token = tokenAt(file.code().substr(start), offset - start);
  if (token) token->span = {start + token->span.begin, start + token->span.end};
  return token;
}

}  // namespace oclsp
