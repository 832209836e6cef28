// Small readings of names and macro definitions, which the server and the helper share.
#pragma once

#include <algorithm>
#include <string_view>

#include "base/strings.hpp"
#include "lsp/syntax/token_buffer.hpp"

namespace oclsp::analysis {

inline bool mentions(std::string_view text, std::string_view word) {
  return !word.empty() && findWord(text, word) != npos;
}

template <typename Words>
bool mentionsAny(std::string_view text, const Words& words) {
  return std::ranges::any_of(words, [text](std::string_view word) { return mentions(text, word); });
}

/// The identifier that `offset` is in or at an end of, which may be split by a backslash and a line break.
inline Span identifierAround(std::string_view text, size_t offset) {
  const auto isLetter = [text](size_t at) {
    return at < text.size() && (isIdentifierChar(text[at]) || text[at] == '$' || (text[at] & 0x80) != 0);
  };
  Span word{offset, offset};
  for (Span known{npos, npos}; word != known;) {
    while (isLetter(word.begin - 1)) --word.begin;
    while (isLetter(word.end)) ++word.end;
    known = word;
    for (const std::string_view splice : {"\\\n", "\\\r\n"}) {
      if (text.substr(0, word.begin).ends_with(splice) && isLetter(word.begin - splice.size() - 1))
        word.begin -= splice.size();
      if (text.substr(word.end).starts_with(splice) && isLetter(word.end + splice.size()))
        word.end += splice.size();
    }
  }
  return word;
}

/// Whether some vector has components by this name, which must not be empty.
inline bool couldBeSwizzle(std::string_view name) {
  const auto madeOf = [](std::string_view text, std::string_view letters) {
    return !text.empty() && text.find_first_not_of(letters) == npos;
  };
  return (name.size() <= 4 && (madeOf(name, "xyzw") || madeOf(name, "rgba"))) ||
         ((name[0] == 's' || name[0] == 'S') && madeOf(name.substr(1), "0123456789abcdefABCDEF")) ||
         name == "lo" || name == "hi" || name == "even" || name == "odd";
}

/// Whether the token is the string in `keyword("...")`.
inline bool isStringArgumentOf(std::string_view keyword, const TokenRef& token) {
  return token.kind == TokenKind::String && token.previous().is("(") &&
         token.previous().previous().is(keyword);
}

struct MacroParts {
  /// `definition` is what follows `#define`.
  explicit MacroParts(TokenRange definition)
      : name(definition[0]),
        takesArguments(definition[1].is("(") && !definition[1].followsSpace),
        parameters(takesArguments ? definition[1].inside() : TokenRange()),
        body(definition.dropFront(takesArguments ? parameters.size() + 3 : 1)) {}

  TokenRef name;
  bool takesArguments;
  /// With the commas between them.
  TokenRange parameters;
  TokenRange body;
};

}  // namespace oclsp::analysis
