#pragma once

#include <string>
#include <string_view>

#include "lsp/syntax/token_buffer.hpp"

namespace oclsp {

/// Separated by spaces.
inline std::string spellingsOf(TokenRange tokens) {
  std::string text;
  for (const TokenRef token : tokens) text.append(text.empty() ? "" : " ").append(token.spelling);
  return text;
}

inline std::string tokensOf(std::string_view code) {
  return spellingsOf(TokenBuffer(code).all());
}

}  // namespace oclsp
