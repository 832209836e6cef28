#include "lsp/source/stringify.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "base/strings.hpp"
#include "lsp/source/host_syntax.hpp"

namespace oclsp {
namespace {

/// For a macro whose definition is unknown. One that a header of the kernel's defines is likely to make code.
bool mayMakeString(std::string_view macro, std::string_view before) {
  const std::string name = lowercase(macro);
  return contains(name, "string") || name.ends_with("str") || name.ends_with("src") ||
         name.ends_with("source") || (!contains(before, "#include \"") && !contains(before, "#define"));
}

/// Whether the argument that follows defines a function, with its return type and its name.
bool holdsFunction(Lexer lexer) {
  int depth = 0;
  size_t wordsInRow = 0;
  bool named = false;
  Token previous;
  for (Token token = lexer.next(); token.kind != TokenKind::End && depth >= 0; token = lexer.next()) {
    if (depth == 0 && token.is("{") && previous.is(")") && named) return true;
    if (depth == 0 && token.is("("))
      named = wordsInRow > 1 && !isOneOf(previous, {"if", "for", "while", "switch"});
    wordsInRow = token.kind == TokenKind::Identifier ? wordsInRow + 1 : 0;
    depth += isOneOf(token, {"(", "{"}) ? 1 : isOneOf(token, {")", "}"}) ? -1 : 0;
    previous = token;
  }
  return false;
}

/// Whether the bracket that follows is where a macro's arguments begin, not a constructor's or a function's.
bool endsInMacroName(std::span<const Token> statement) {
  if (statement.empty() || statement.back().kind != TokenKind::Identifier || statement.back().is("string"))
    return false;
  return statement.size() == 1 || isOneOf(statement[statement.size() - 2], {"=", "(", "{"});
}

}  // namespace

std::optional<FirstCall> findFirstCall(std::string_view text) {
  std::set<std::string_view> stringifiers;
  std::vector<Token> statement;
  Lexer lexer = lexerFor(text);
  Token token = lexer.next();
  while (!token.is("(") || !endsInMacroName(statement)) {
    if (opensDirective(token)) {
      const std::vector<Token> directive = readDirective(lexer, token);
      if (definesStringifier(directive)) stringifiers.insert(directive[1].spelling);
      continue;
    }
    if (rawStringAt(token, text)) return std::nullopt;
    statement.push_back(token);
    if (isOneOf(token, {"{", ";"}) && isOneOf(statement.front(), {"namespace", "using"})) {
      statement.clear();
    } else if (token.kind == TokenKind::End || statement.size() > longestDeclaration ||
               isOneOf(token, {";", ")"}) || (isOneOf(token, {"(", "{"}) && !declaresString(statement))) {
      return std::nullopt;
    }
    token = lexer.next();
  }
  FirstCall call{statement.back().spelling, declaresString(statement), statement.size() == 1};
  call.isCertain =
      call.initialisesString || stringifiers.contains(call.macro) || namesStringifier(call.macro);
  const bool likely = mayMakeString(call.macro, text.substr(0, statement.back().span.begin));
  if (skipLeadingArguments(lexer) && !stringifiers.contains(call.macro)) {
    // Macros that make code often take a name and a body, but seldom a name and whole functions.
    call.isCertain = (call.isCertain || likely) && holdsFunction(lexer);
    return call.isCertain ? std::optional(call) : std::nullopt;
  }
  return (call.isCertain || likely) && holdsProgram(lexer, call.isCertain) ? std::optional(call)
                                                                           : std::nullopt;
}

bool definesStringifier(std::span<const Token> directive) {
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

std::optional<size_t> skipLeadingArguments(Lexer& lexer) {
  std::optional<size_t> end;
  for (Lexer ahead = lexer; ahead.next().kind != TokenKind::Punctuation; lexer = ahead) {
    const Token comma = ahead.next();
    if (!comma.is(",")) break;
    end = comma.span.end;
  }
  return end;
}

bool holdsProgram(Lexer lexer, bool takesCommas) {
  if (beginsByEndingBranch(lexer)) return false;
  int depth = 1;
  bool startsArgument = true;
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    if (token.is(";") || (token.is("{") && !startsArgument)) return true;
    depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
    startsArgument = depth == 1 && token.is(",");
    if (depth == 0 || (startsArgument && !takesCommas)) return false;
  }
  return false;
}

}  // namespace oclsp
