// Preprocessing tokens of OpenCL C. Any bytes can be read: nothing here fails.
#pragma once

#include <optional>
#include <string_view>

#include "base/text.hpp"

namespace oclsp {

enum class TokenKind { Identifier, Number, String, Character, Punctuation, Comment, End };

struct Token {
  TokenKind kind = TokenKind::End;
  Span span;
  /// For a digraph such as `%:`, what it stands for.
  std::string_view spelling;
  /// Only white space and comments precede it on its logical line.
  bool startsLine = false;
  bool followsSpace = false;

  bool is(std::string_view text) const { return spelling == text; }
};

class Lexer {
 public:
  explicit Lexer(std::string_view code, size_t offset = 0) : code_(code), offset_(offset) {}

  /// Skips comments.
  Token next();
  Token nextOrComment();

 private:
  std::string_view code_;
  size_t offset_;
  bool atLineStart_ = true;
  bool afterSpace_ = false;
};

/// The token or comment that holds `offset`. An identifier that ends there beats punctuation and white
/// space, as a cursor expects. Reads from the start of `code`.
std::optional<Token> tokenAt(std::string_view code, size_t offset);

}  // namespace oclsp
