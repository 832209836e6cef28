#include "lsp/record/template.hpp"

#include <algorithm>
#include <utility>

#include "base/strings.hpp"

namespace oclsp {
namespace {

/// With less than this in common, a likeness may be chance.
constexpr size_t fewestFixedTokens = 12;
constexpr size_t longestValue = 256;

/// The length of a leading `${word}` or the like, or 0.
size_t bracketedLength(std::string_view text) {
  constexpr std::pair<std::string_view, std::string_view> brackets[] = {
      {"${", "}"}, {"%(", ")s"}, {"%(", ")d"}, {"%(", ")i"}, {"%(", ")f"}, {"@", "@"}, {"{{", "}}"}};
  for (const auto& [open, close] : brackets) {
    if (!text.starts_with(open)) continue;
    size_t end = open.size();
    while (end < text.size() && (isIdentifierChar(text[end]) || text[end] == ' ')) ++end;
    if (end > open.size() && text.substr(end).starts_with(close)) return end + close.size();
  }
  return 0;
}

bool looksLikePlaceholder(const Token& token) {
  const std::string_view word = token.spelling;
  return token.kind == TokenKind::Identifier &&
         (word.starts_with('$') || (word.starts_with("__") && word.ends_with("__")) ||
          std::ranges::none_of(word, [](char c) { return c >= 'a' && c <= 'z'; }));
}

std::string spell(std::span<const Token> tokens) {
  std::string text;
  for (const Token& token : tokens)
    text.append(token.followsSpace && !text.empty() ? " " : "") += token.spelling;
  return text;
}

}  // namespace

std::vector<Token> tokensOf(std::string_view text) {
  std::vector<Token> tokens;
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next())
    tokens.push_back(token);
  return tokens;
}

Template::Template(std::string_view text, std::span<const Token> tokens) {
  size_t taken = 0;
  for (const Token& token : tokens) {
    if (token.span.begin < taken) continue;
    const size_t length = bracketedLength(text.substr(token.span.begin));
    taken = token.span.begin + length;
    parts_.push_back(length > 0 ? Part{text.substr(token.span.begin, length), true}
                                : Part{token.spelling, looksLikePlaceholder(token)});
  }
  const auto fixed = static_cast<size_t>(std::ranges::count(parts_, false, &Part::isPlaceholder));
  if (fixed < fewestFixedTokens || fixed == parts_.size()) parts_.clear();
}

std::optional<Template::Filled> Template::fillFrom(std::span<const Token> source) const {
  if (parts_.empty()) return std::nullopt;
  std::map<std::string_view, std::span<const Token>> values;
  size_t covered = 0;
  for (size_t index = 0; index < parts_.size(); ++index) {
    const Part& part = parts_[index];
    const std::span<const Token> rest = source.subspan(covered);
    const bool unchanged = !rest.empty() && rest.front().is(part.spelling);
    if (!part.isPlaceholder) {
      if (!unchanged) return std::nullopt;
      ++covered;
      continue;
    }
    auto known = values.find(part.spelling);
    if (known == values.end()) {
      const auto length = unchanged ? 1 : lengthOfValue(std::span(parts_).subspan(index + 1), rest);
      if (!length) return std::nullopt;
      known = values.emplace(part.spelling, rest.first(*length)).first;
    }
    const std::span<const Token> value = known->second;
    if (value.size() > rest.size() ||
        !std::ranges::equal(value, rest.first(value.size()), {}, &Token::spelling, &Token::spelling))
      return std::nullopt;
    covered += value.size();
  }
  Filled filled{covered};
  for (const auto& [word, value] : values) {
    if (std::string text = spell(value); text != word) filled.replacements.emplace(word, std::move(text));
  }
  return filled;
}

std::optional<size_t> Template::lengthOfValue(std::span<const Part> rest, std::span<const Token> source) {
  // Of two placeholders in a row, the second is taken to be one token long.
  constexpr size_t lookahead = 4;
  const auto goesOnAt = [&](size_t length) {
    for (size_t index = 0; index < std::min(lookahead, rest.size()); ++index) {
      if (length + index >= source.size()) return false;
      if (rest[index].isPlaceholder && index > 0) break;
      if (!rest[index].isPlaceholder && !source[length + index].is(rest[index].spelling)) return false;
    }
    return !rest.empty();
  };
  int depth = 0;
  for (size_t length = 1; length <= std::min(longestValue, source.size()); ++length) {
    const Token& last = source[length - 1];
    if (length > 1 && last.startsLine) break;
    depth += last.is("(") || last.is("{") || last.is("[") ? 1 : 0;
    depth -= last.is(")") || last.is("}") || last.is("]") ? 1 : 0;
    if (depth < 0) break;
    if (depth == 0 && goesOnAt(length)) return length;
  }
  return goesOnAt(0) ? std::optional<size_t>(0) : std::nullopt;
}

}  // namespace oclsp
