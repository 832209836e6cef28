#pragma once

#include "lsp/host/helper/lowering.hpp"

namespace oclsp::host {

/// Rewrites what C's preprocessor does to strings into code that the grammars can read, at the same offsets.
/// - A call of a stringify macro, and an `#include` inside an expression, become literals.
/// - `#define NAME value` becomes a variable.
/// - Of an `#if` that cuts through a statement, only the first branch is kept.
ParserInput withoutPreprocessing(Module& module);

}  // namespace oclsp::host
