#include "lsp/host/stringify.hpp"

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "base/strings.hpp"
#include "lsp/host/host_syntax.hpp"

namespace oclsp {
namespace {

/// For a macro whose definition is unknown. One that a header of the kernel's defines is likely to make code.
bool mayMakeString(std::string_view macro, std::string_view before) {
  const std::string name = lowercase(macro);
  return contains(name, "string") || name.ends_with("str") || name.ends_with("src") ||
         name.ends_with("source") || (!contains(before, "#include \"") && !contains(before, "#define"));
}

/// Whether the call's arguments define a function, with its return type and its name.
bool holdsFunction(const TokenRef& open) {
  for (TokenRef token = open.next(); token && !token.closesBracket(); token = token.nextSibling()) {
    if (!token.is("(") || !token.partner().next().is("{")) continue;
    const TokenRef name = token.previous();
    if (name.kind == TokenKind::Identifier && name.previous().kind == TokenKind::Identifier &&
        !name.isAnyOf({"if", "for", "while", "switch"}))
      return true;
  }
  return false;
}

/// Whether the bracket that follows is where a macro's arguments begin, not a constructor's or a function's.
bool endsInMacroName(std::span<const Token> statement) {
  if (statement.empty() || statement.back().kind != TokenKind::Identifier || statement.back().is("string"))
    return false;
  return statement.size() == 1 || statement[statement.size() - 2].isAnyOf({"=", "(", "{"});
}

}  // namespace

std::optional<FirstCall> findFirstCall(const TokenBuffer& file) {
  std::vector<Token> statement;
  TokenRef token = file.codeAfter(0);
  for (; !token.is("(") || !endsInMacroName(statement); token = token.next()) {
    if (!token || rawStringContents(token)) return std::nullopt;
    statement.push_back(token);
    if (token.isAnyOf({"{", ";"}) && statement.front().isAnyOf({"namespace", "using"})) {
      statement.clear();
    } else if (statement.size() > longestDeclaration || token.isAnyOf({";", ")"}) ||
               (token.isAnyOf({"(", "{"}) && !declaresString(statement))) {
      return std::nullopt;
    }
  }
  FirstCall call{statement.back().spelling, declaresString(statement), statement.size() == 1};
  const bool definedHere = std::ranges::any_of(file.directives(), [&](const Directive& directive) {
    return directive.span.begin < token.span.begin && directive.subject == call.macro &&
           definesStringifier(file.wordsOf(directive));
  });
  call.isCertain = call.initialisesString || definedHere || namesStringifier(call.macro);
  const bool likely = mayMakeString(call.macro, file.text().substr(0, statement.back().span.begin));
  if (afterLeadingArguments(token) > token.span.end && !definedHere) {
    // Macros that make code often take a name and a body, but seldom a name and whole functions.
    call.isCertain = (call.isCertain || likely) && holdsFunction(token);
    return call.isCertain ? std::optional(call) : std::nullopt;
  }
  return (call.isCertain || likely) && holdsProgram(token, call.isCertain) ? std::optional(call)
                                                                           : std::nullopt;
}

bool definesStringifier(TokenRange words) {
  const std::vector<Token> directive = words.toVector();
  const auto parametersEnd = std::ranges::find(directive, ")", &Token::spelling);
  if (parametersEnd == directive.end() || !directive.front().is("define")) return false;
  const std::string_view last = parametersEnd[-1].is("...") ? "__VA_ARGS__" : parametersEnd[-1].spelling;
  std::vector<Token> body(parametersEnd + 1, directive.end());
  std::erase_if(body, [](const Token& token) { return token.kind == TokenKind::String; });
  const auto use = std::ranges::find(body, last, &Token::spelling);
  return use != body.end() && use != body.begin() && use[-1].is("#") &&
         std::ranges::count(body, last, &Token::spelling) == 1 && (body.size() == 2 || declaresString(body));
}

bool namesStringifier(std::string_view macro) {
  return contains(lowercase(macro), "stringi");
}

size_t afterLeadingArguments(const TokenRef& open) {
  size_t end = open.span.end;
  for (TokenRange rest = open.inside(); rest[0].kind != TokenKind::Punctuation && rest[1].is(",");
       rest = rest.dropFront(2))
    end = rest[1].span.end;
  return end;
}

bool holdsProgram(const TokenRef& open, bool takesCommas) {
  const TokenRange inside = open.inside();
  // Such a file hides the call from the driver with `#if`, so it is OpenCL C as it stands.
  if (inside[0].is("#") && inside[1].isAnyOf({"endif", "else", "elif"})) return false;
  bool startsArgument = true;
  for (const TokenRef token : inside) {
    if (token.is(";") || (token.is("{") && !startsArgument)) return true;
    startsArgument = token.is(",") && token.enclosing() == open;
    if (startsArgument && !takesCommas) return false;
  }
  return false;
}

}  // namespace oclsp
