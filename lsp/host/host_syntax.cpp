#include "lsp/host/host_syntax.hpp"

#include <algorithm>
#include <string>

#include "lsp/syntax/condition.hpp"

namespace oclsp {

bool hasOneOf(std::span<const Token> tokens, std::initializer_list<std::string_view> spellings) {
  return std::ranges::any_of(tokens, [&](const Token& token) { return token.isAnyOf(spellings); });
}

bool isKernelWord(const Token& token) {
  return token.isAnyOf({"__kernel", "constant", "__constant", "global", "__global"});
}

bool declaresString(std::span<const Token> statement) {
  return hasOneOf(statement, {"char", "string", "string_view"}) &&
         std::ranges::none_of(statement, isKernelWord);
}

void HostConditionals::follow(TokenRange directive) {
  const TokenRef name = directive.front();
  if (name.isAnyOf({"if", "ifdef", "ifndef"})) {
    groups_.push_back({strings_, skipping(), skipping() && !skippingAlternative()});
  } else if (groups_.empty() || !name.isAnyOf({"elif", "else", "endif"})) {
    return;
  }
  if (name.is("endif")) return groups_.pop_back();
  const std::vector<Token> condition = directive.dropFront(1).toVector();
  const bool isConstant = !condition.empty() && std::ranges::all_of(condition, [](const Token& token) {
    return token.kind != TokenKind::Identifier || token.is("false");
  });
  Group& group = groups_.back();
  group.neverTaken = group.decided || (isConstant && !evaluateCondition(condition));
  group.skips = group.neverTaken || group.outerSkips || strings_ > group.stringsBefore;
  group.decided = group.decided || (isConstant && !group.neverTaken);
}

std::optional<Span> rawStringContents(const Token& token) {
  const std::string_view text = token.spelling;
  if (token.kind != TokenKind::String || text.starts_with('"')) return std::nullopt;
  const size_t quote = text.find('"');
  const size_t open = text.find('(');
  const std::string closer = ")" + std::string(text.substr(quote + 1, open - quote - 1)) + '"';
  if (!text.substr(open).ends_with(closer)) return Span{token.span.begin + quote, token.span.end};
  return Span{token.span.begin + open + 1, token.span.end - closer.size()};
}

}  // namespace oclsp
