#include "lsp/syntax/lexer.hpp"

#include <array>
#include <string>

#include "base/strings.hpp"

namespace oclsp {
namespace {

char charAt(std::string_view code, size_t offset) {
  return offset < code.size() ? code[offset] : '\0';
}

constexpr bool endsLine(char c) {
  return c == '\n' || c == '\r';
}

constexpr bool isWordChar(char c) {
  return isIdentifierChar(c) || c == '$' || static_cast<unsigned char>(c) >= 0x80;
}

/// The offset after the backslash and line ending at `offset`, or `offset` if there is none.
size_t afterSplice(std::string_view code, size_t offset) {
  if (code[offset] != '\\') return offset;
  size_t end = offset + 1;
  while (charAt(code, end) == ' ' || charAt(code, end) == '\t') ++end;
  if (!endsLine(charAt(code, end))) return offset;
  return end + (code[end] == '\r' && charAt(code, end + 1) == '\n' ? 2 : 1);
}

size_t endOfLineComment(std::string_view code, size_t offset) {
  while (offset < code.size() && !endsLine(code[offset])) {
    offset = std::max(afterSplice(code, offset), offset + 1);
  }
  return offset;
}

/// A literal that is never closed ends with its line.
size_t endOfQuoted(std::string_view code, size_t offset) {
  const char quote = code[offset++];
  while (offset < code.size() && !endsLine(code[offset])) {
    if (code[offset] == quote) return offset + 1;
    offset = code[offset] == '\\' ? std::max(afterSplice(code, offset), offset + 2) : offset + 1;
  }
  return std::min(offset, code.size());
}

size_t endOfNumber(std::string_view code, size_t offset) {
  for (++offset; offset < code.size(); ++offset) {
    const char c = code[offset];
    const bool exponentSign = (c == '+' || c == '-') && contains("eEpP", code.substr(offset - 1, 1));
    if (!isIdentifierChar(c) && c != '.' && !exponentSign) break;
  }
  return offset;
}

/// `quote` follows the `R`. A raw string that is never closed ends with the text. Without a `(`, there is
/// none.
size_t endOfRawString(std::string_view code, size_t quote) {
  const size_t open = code.find('(', quote);
  if (open == npos) return quote;
  const std::string closer = ")" + std::string(code.substr(quote + 1, open - quote - 1)) + '"';
  const size_t close = code.find(closer, open);
  return close == npos ? code.size() : close + closer.size();
}

struct Digraph {
  std::string_view written;
  std::string_view meaning;
};

const Digraph* digraphAt(std::string_view code, size_t offset) {
  static constexpr std::array<Digraph, 6> digraphs{
      {{"%:%:", "##"}, {"%:", "#"}, {"<%", "{"}, {"%>", "}"}, {"<:", "["}, {":>", "]"}}};
  const char first = code[offset];
  if (first != '%' && first != '<' && first != ':') return nullptr;
  const std::string_view rest = code.substr(offset);
  // As in C++'s `vector<::name>`.
  if (rest.starts_with("<::") && !rest.starts_with("<::>")) return nullptr;
  for (const Digraph& digraph : digraphs) {
    if (rest.starts_with(digraph.written)) return &digraph;
  }
  return nullptr;
}

size_t punctuationLength(std::string_view code, size_t offset) {
  const char first = code[offset];
  const char second = charAt(code, offset + 1);
  switch (first) {
    case '<':
    case '>':
      if (second == first) return charAt(code, offset + 2) == '=' ? 3 : 2;
      return second == '=' ? 2 : 1;
    case '-':
      return second == '>' || second == '-' || second == '=' ? 2 : 1;
    case '+':
    case '&':
    case '|':
      return second == first || second == '=' ? 2 : 1;
    case '*':
    case '/':
    case '%':
    case '^':
    case '!':
    case '=':
      return second == '=' ? 2 : 1;
    case '#':
    case ':':
      return second == first ? 2 : 1;
    case '.':
      return second == '.' && charAt(code, offset + 2) == '.' ? 3 : 1;
    default:
      return 1;
  }
}

}  // namespace

Token Lexer::next() {
  Token token = nextOrComment();
  while (token.kind == TokenKind::Comment) token = nextOrComment();
  return token;
}

Token Lexer::nextOrComment() {
  while (offset_ < code_.size()) {
    const char c = code_[offset_];
    if (isSpace(c)) {
      atLineStart_ = atLineStart_ || endsLine(c);
      afterSpace_ = true;
      ++offset_;
    } else if (c == '\\' && afterSplice(code_, offset_) != offset_) {
      offset_ = afterSplice(code_, offset_);
    } else {
      break;
    }
  }
  if (offset_ >= code_.size()) return {TokenKind::End, {code_.size(), code_.size()}, {}, true, afterSpace_};

  const size_t begin = offset_;
  const char first = code_[begin];
  TokenKind kind = TokenKind::Punctuation;
  const Digraph* digraph = nullptr;
  if (isDigit(first) || (first == '.' && isDigit(charAt(code_, begin + 1)))) {
    kind = TokenKind::Number;
    offset_ = endOfNumber(code_, begin);
  } else if (isWordChar(first)) {
    kind = TokenKind::Identifier;
    while (offset_ < code_.size() && isWordChar(code_[offset_])) ++offset_;
    if (mode_ == LexerMode::Cpp && charAt(code_, offset_) == '"') {
      const std::string_view prefix = code_.substr(begin, offset_ - begin);
      if (prefix == "R" || prefix == "u8R") offset_ = endOfRawString(code_, offset_);
      if (offset_ > begin + prefix.size()) kind = TokenKind::String;
    }
  } else if (first == '/' && charAt(code_, begin + 1) == '/') {
    kind = TokenKind::Comment;
    offset_ = endOfLineComment(code_, begin);
  } else if (first == '/' && charAt(code_, begin + 1) == '*') {
    kind = TokenKind::Comment;
    const size_t close = code_.find("*/", begin + 2);
    offset_ = close == npos ? code_.size() : close + 2;
  } else if (first == '"' || first == '\'') {
    kind = first == '"' ? TokenKind::String : TokenKind::Character;
    offset_ = endOfQuoted(code_, begin);
  } else {
    digraph = digraphAt(code_, begin);
    offset_ += digraph != nullptr ? digraph->written.size() : punctuationLength(code_, begin);
  }

  Token token{kind, {begin, offset_}, {code_.data() + begin, offset_ - begin}, atLineStart_, afterSpace_};
  if (digraph != nullptr) token.spelling = digraph->meaning;
  afterSpace_ = kind == TokenKind::Comment;
  if (kind != TokenKind::Comment) atLineStart_ = false;
  return token;
}

}  // namespace oclsp
