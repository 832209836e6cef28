// Preprocessing tokens of OpenCL C. Any bytes can be read: nothing here fails.
#pragma once

#include <algorithm>
#include <initializer_list>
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
  bool isAnyOf(std::initializer_list<std::string_view> texts) const {
    return std::ranges::find(texts, spelling) != texts.end();
  }
  bool opensBracket() const { return is("(") || is("[") || is("{"); }
  bool closesBracket() const { return is(")") || is("]") || is("}"); }
};

enum class LexerMode {
  OpenCl,
  /// For host code. A raw string, from its `R` to its closing quote, is one token of kind `String`.
  Cpp,
};

/// For a token or two at a known offset. Use `TokenBuffer` to read more.
class Lexer {
 public:
  explicit Lexer(std::string_view code, size_t offset = 0, LexerMode mode = LexerMode::OpenCl)
      : code_(code), offset_(offset), mode_(mode) {}

  /// Skips comments.
  Token next();
  Token nextOrComment();

 private:
  std::string_view code_;
  size_t offset_;
  LexerMode mode_;
  bool atLineStart_ = true;
  bool afterSpace_ = false;
};

}  // namespace oclsp
