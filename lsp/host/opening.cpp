#include "lsp/host/opening.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "base/strings.hpp"
#include "lsp/host/host_syntax.hpp"
#include "lsp/host/joined_strings.hpp"
#include "lsp/host/stringify.hpp"

namespace oclsp {
namespace {

/// Whether a variable is a string, or a function returns one.
bool yieldsString(std::span<const Token> statement) {
  return declaresString({statement.begin(), std::ranges::find(statement, "(", &Token::spelling)});
}

/// Whether the text ends a branch of `#if` that it did not begin. A raw string that does so has its
/// delimiters hidden from the driver, and the file is OpenCL C as it stands.
bool endsOuterBranch(std::string_view text) {
  const TokenBuffer tokens(text);
  const auto first = std::ranges::find_if(tokens.directives(), isConditional, &Directive::kind);
  return first != tokens.directives().end() && !opensConditional(first->kind);
}

/// Where the conditional ends, if `directive` opens one that asks whether a driver is reading the file. Else
/// 0.
size_t endOfDriverTest(const TokenBuffer& file, const Directive* directive) {
  if (!opensConditional(directive->kind) ||
      !file.wordsOf(*directive).hasAnyOf({"__OPENCL_VERSION__", "__OPENCL_C_VERSION__"}))
    return 0;
  while (directive != nullptr && directive->kind != DirectiveKind::EndIf)
    directive = file.nextBranch(*directive);
  return directive != nullptr ? directive->span.end : file.text().size();
}

}  // namespace

Opening findOpening(const TokenBuffer& file) {
  Opening opening = Opening::None;
  HostConditionals conditionals;
  std::vector<Token> before;
  bool pastBrackets = false;
  size_t driverTestEnd = 0;
  for (const TokenRef token : file.all()) {
    if (token.startsDirective()) {
      const Directive* directive = file.directiveAt(token.span.begin);
      conditionals.follow(file.wordsOf(*directive));
      driverTestEnd = std::max(driverTestEnd, endOfDriverTest(file, directive));
    }
    if (token.inDirective()) continue;
    const bool inDriverTest = token.span.begin < driverTestEnd;
    if (const std::optional<Span> raw = rawStringContents(token)) {
      const std::string_view contents = file.text().substr(raw->begin, raw->size());
      if (conditionals.inConditional() && endsOuterBranch(contents)) return Opening::None;
      // A file that a driver reads as it stands may keep some other string for the host.
      const bool isUnrelated = inDriverTest && !(contains(contents, "kernel") && contains(contents, "{"));
      if (!conditionals.skipping() && !isUnrelated) return Opening::Certain;
    } else if (inDriverTest) {
      if (isKernelWord(token) || token.is("kernel")) return Opening::None;
    } else if (!conditionals.skipping()) {
      // A string that follows a parameter list belongs to a function of the kernel's, unless that returns it.
      if (isKernelWord(token) || (token.is(")") && !yieldsString(before))) break;
      if (yieldsString(before) && namesStringifier(token.spelling) && token.next().is("(") &&
          holdsProgram(token.next(), true))
        return Opening::Certain;
      pastBrackets = pastBrackets || token.is(")");
      const bool isValue = before.empty() || before.back().is("return") ||
                           (!pastBrackets && before.back().isAnyOf({"=", "(", "{"}));
      if (token.kind == TokenKind::String && isValue && isClosedLiteral(token.spelling) &&
          (before.empty() || yieldsString(before)))
        opening = Opening::Literal;
      if (token.is(";")) {
        if (pastBrackets) break;
        before = {token};
      } else if (before.size() < longestDeclaration) {
        before.push_back(token);
      }
    }
  }
  return opening;
}

std::optional<std::string> withMacrosAsVariables(const TokenBuffer& file) {
  if (file.codeAfter(0)) return std::nullopt;
  std::vector<Span> heads;
  for (const Directive& directive : file.directives()) {
    if (directive.kind != DirectiveKind::Define) continue;
    const TokenRange words = file.wordsOf(directive);
    if (words[2].kind != TokenKind::String && !namesStringifier(words[2].spelling)) continue;
    const std::string_view value = file.text().substr(words[2].span.begin, words.dropFront(2).span().size());
    if (contains(value, "kernel void") && contains(value, "{"))
      heads.push_back({directive.span.begin, words[1].span.end});
  }
  if (heads.empty()) return std::nullopt;
  std::string changed(file.text());
  for (const Span head : heads) {
    std::string declaration = ";char*s=";
    declaration.resize(head.size(), ' ');
    changed.replace(head.begin, head.size(), declaration);
  }
  return changed;
}

}  // namespace oclsp
