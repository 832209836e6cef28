#include "lsp/host/needs.hpp"

#include "base/strings.hpp"

namespace oclsp {
namespace {

bool endsOperand(const TokenRef& token) {
  const bool endsCast = isTypeWord(token.previous()) && !token.partner().previous().is("sizeof");
  if (token.is(")"))
    return !endsCast && !token.partner().previous().isAnyOf({"if", "for", "while", "switch"}) &&
           token.enclosing();
  return token.is("]") || token.kind == TokenKind::Number ||
         (token.kind == TokenKind::Identifier &&
          !token.isAnyOf({"return", "else", "case", "do", "if", "elif", "unroll"}));
}

bool beginsStatement(const TokenRef& before) {
  const bool opensInitialiser = before.is("{") && before.previous().isAnyOf({"=", ",", "{"});
  return !before || before.isAnyOf({"}", "else", "do"}) || (before.is(";") && !before.enclosing().is("(")) ||
         (before.is("{") && !opensInitialiser) || (before.is(")") && !endsOperand(before));
}

bool standsForType(const TokenRef& token) {
  const TokenRef before = token.previous();
  const TokenRef after = token.next();
  if (after.kind == TokenKind::Identifier) {
    const bool declares =
        after.isAnyOf({"const", "__global", "global"}) ||
        (!isTypeWord(after) && !isQualifier(after) && after.next().isAnyOf({"=", ";", ",", "(", ")", "["}));
    const bool followsOperator =
        before.kind == TokenKind::Punctuation && !before.isAnyOf({"(", ")", ",", ";", "{", "}", ":"});
    return declares &&
           (isQualifier(before) || (!after.startsLine && !endsOperand(before) && !followsOperator));
  }
  const bool isParameter =
      token.enclosing().is("(") && !token.enclosing().enclosing() && !token.inDirective();
  if (after.is("*"))
    return isQualifier(before) || isParameter || beginsStatement(before) || after.next().is(")");
  if (!before.is("(") || !after.is(")")) return false;
  const TokenRef operand = after.next();
  return before.previous().is("sizeof") ||
         ((before.previous().kind != TokenKind::Identifier || before.previous().is("return")) &&
          (operand.is("(") || operand.kind == TokenKind::Identifier || operand.kind == TokenKind::Number));
}

}  // namespace

bool isScalarType(std::string_view word) {
  return isAmong(word, "char uchar short ushort int uint long ulong half float double");
}

bool isTypeWord(std::string_view word) {
  return isScalarType(word.substr(0, word.find_last_not_of("0123456789$") + 1)) || word == "void" ||
         word == "bool" || word == "size_t";
}

bool isTypeWord(const Token& token) {
  return token.kind == TokenKind::Identifier && isTypeWord(token.spelling);
}

bool isQualifier(const Token& token) {
  const std::string_view word = token.spelling.substr(token.spelling.starts_with("__") ? 2 : 0);
  return token.kind == TokenKind::Identifier &&
         isAmong(
             word,
             "global local constant private const volatile typedef static inline kernel unsigned restrict");
}

Need needOf(const TokenRef& token) {
  const TokenRef before = token.previous();
  const TokenRef after = token.next();
  if (token.inDirective() &&
      before.isAnyOf({"#", "define", "undef", "include", "ifdef", "ifndef", "pragma", "EXTENSION"}))
    return Need::Code;
  if (before.isAnyOf({".", "->"})) return Need::Lane;
  const bool followsType =
      isTypeWord(before) ||
      (before.is("*") && (isTypeWord(before.previous()) || isQualifier(before.previous().previous())));
  if (followsType) return after.kind == TokenKind::Identifier ? Need::Nothing : Need::Name;
  if (after.spelling.starts_with('$') && (after.next().is("*") || after.next().is("$"))) return Need::Nothing;
  if (standsForType(token)) return Need::Type;
  if (isTypeWord(after) || isQualifier(after))
    return after.startsLine || beginsStatement(before) ? Need::Code : Need::Nothing;
  if (beginsStatement(before)) return Need::Code;
  if (!endsOperand(before)) return after.is("(") ? Need::Nothing : Need::Number;
  // Behind a whole parameter it stands for further ones.
  const bool endsParameter = before.kind == TokenKind::Identifier && !isQualifier(before) &&
                             (isTypeWord(before.previous()) || before.previous().isAnyOf({"*", "restrict"}));
  if (endsParameter && after.isAnyOf({",", ")"})) return Need::Nothing;
  if (before.kind == TokenKind::Identifier &&
      (after.isAnyOf({";", ",", ")", "["}) || (after.is("=") && after.followsSpace) ||
       (after.is("(") && !token.enclosing())))
    return Need::Name;
  // The line before may be a macro that brings its own semicolon.
  if (token.startsLine && after.is("(") && !after.followsSpace) return Need::Code;
  const bool operandFollows =
      after.isAnyOf({"(", "="}) || after.kind == TokenKind::Identifier || after.kind == TokenKind::Number;
  return operandFollows && !after.startsLine ? Need::Operator : Need::Code;
}

}  // namespace oclsp
