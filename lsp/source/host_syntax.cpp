#include "lsp/source/host_syntax.hpp"

#include <algorithm>
#include <string>

#include "lsp/source/condition.hpp"

namespace oclsp {

Lexer lexerFor(std::string_view text) {
  return Lexer(text, text.starts_with("\uFEFF") ? 3 : 0);
}

bool isOneOf(const Token& token, std::initializer_list<std::string_view> spellings) {
  return std::ranges::count(spellings, token.spelling) > 0;
}

bool hasOneOf(std::span<const Token> tokens, std::initializer_list<std::string_view> spellings) {
  return std::ranges::any_of(tokens, [&](const Token& token) { return isOneOf(token, spellings); });
}

bool opensDirective(const Token& token) {
  return token.startsLine && token.is("#");
}

std::vector<Token> readDirective(Lexer& lexer, Token& token) {
  std::vector<Token> words;
  for (token = lexer.next(); !token.startsLine; token = lexer.next()) words.push_back(token);
  return words;
}

bool beginsByEndingBranch(Lexer lexer) {
  return lexer.next().is("#") && isOneOf(lexer.next(), {"endif", "else", "elif"});
}

bool hasKernelWord(std::span<const Token> tokens) {
  return hasOneOf(tokens, {"__kernel", "constant", "__constant", "global", "__global"});
}

bool declaresString(std::span<const Token> statement) {
  return hasOneOf(statement, {"char", "string", "string_view"}) && !hasKernelWord(statement);
}

void HostConditionals::follow(std::span<const Token> directive) {
  if (directive.empty()) return;
  const Token& name = directive.front();
  if (isOneOf(name, {"if", "ifdef", "ifndef"})) {
    groups_.push_back({strings_, skipping(), skipping() && !skippingAlternative()});
  } else if (groups_.empty() || !isOneOf(name, {"elif", "else", "endif"})) {
    return;
  }
  if (name.is("endif")) return groups_.pop_back();
  const std::span<const Token> condition = directive.subspan(1);
  const bool isConstant = !condition.empty() && std::ranges::all_of(condition, [](const Token& token) {
    return token.kind != TokenKind::Identifier || token.is("false");
  });
  Group& group = groups_.back();
  group.neverTaken = group.decided || (isConstant && !evaluateCondition(condition));
  group.skips = group.neverTaken || group.outerSkips || strings_ > group.stringsBefore;
  group.decided = group.decided || (isConstant && !group.neverTaken);
}

std::optional<RawString> rawStringAt(const Token& token, std::string_view text) {
  const size_t quote = token.span.end;
  if (!isOneOf(token, {"R", "u8R"}) || !text.substr(quote).starts_with('"')) return std::nullopt;
  const size_t open = text.find('(', quote);
  if (open == std::string_view::npos) return std::nullopt;
  const std::string closer = ")" + std::string(text.substr(quote + 1, open - quote - 1)) + '"';
  const size_t close = text.find(closer, open);
  if (close == std::string_view::npos) return RawString{{quote, text.size()}, text.size()};
  return RawString{{open + 1, close}, close + closer.size()};
}

}  // namespace oclsp
