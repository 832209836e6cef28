// The part of a function that decides which local names it has, and where each is visible. Most keystrokes
// leave it as it was, and then what libclang said about those names still holds.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "lsp/source/lexer.hpp"

namespace oclsp::language {

/// It errs on the side of keeping a token.
struct Skeleton {
  /// In order: the head, directives, blocks, labels, and declarations without their initialisers.
  std::vector<Token> tokens;
  /// In order, the finished statements and initialisers without which the rest declares the same. A
  /// statement's semicolon is no part of it.
  std::vector<Span> computations;

  bool declaresSameAs(const Skeleton& other) const;
};

/// Whether a statement that begins with this word may be a declaration although no name follows: true of the
/// user's types and macros.
using MayDeclare = std::function<bool(std::string_view)>;

/// `span` of `code` begins at file scope, and may end anywhere.
Skeleton skeletonOf(std::string_view code, Span span, const MayDeclare& mayDeclare);

}  // namespace oclsp::language
