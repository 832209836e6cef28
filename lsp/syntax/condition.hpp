#pragma once

#include <span>

#include "lsp/syntax/lexer.hpp"

namespace oclsp {

/// Evaluates the expanded tokens of an `#if` line. A malformed one is false: the compiler will report it.
bool evaluateCondition(std::span<const Token> tokens);

}  // namespace oclsp
