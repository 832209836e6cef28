#include "lsp/ide/fixes/name_use.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "lsp/analysis/words.hpp"
#include "lsp/builtins/catalog.hpp"

namespace oclsp::ide {
namespace {

bool isBuiltinType(const Token& token) {
  const builtins::Builtin* builtin = builtins::find(token.spelling);
  return token.is("void") || (builtin != nullptr && builtin->kind == builtins::Kind::Type);
}

bool isDeclaredOrSelected(const std::array<Token, 5>& tokens) {
  const auto& [earlier, before, name, after, later] = tokens;
  const bool followsOwnType = before.kind == TokenKind::Identifier &&
                              builtins::find(before.spelling) == nullptr &&
                              !before.isAnyOf({"return", "else", "sizeof"});
  return before.isAnyOf({".", "->", "struct", "union", "enum"}) || isBuiltinType(before) ||
         (before.is("*") && isBuiltinType(earlier)) || (before.is(",") && after.is(";")) ||
         (followsOwnType && after.isAnyOf({";", "=", "["}));
}

/// What the name in the middle of five tokens stands for. `End` marks both ends of a macro's body.
NameUse useAmong(const std::array<Token, 5>& tokens, bool inMacroCall) {
  const auto& [earlier, before, name, after, later] = tokens;
  if (isBuiltinType(after) || isDeclaredOrSelected(tokens)) return NameUse::Other;
  const bool beginsDeclaration =
      before.isAnyOf({";", "{", "}", "typedef", "const", "volatile", "global", "local", "constant", "private",
                      "__global", "__local", "__constant", "__private"}) ||
      (before.is("(") && earlier.is("for"));
  const bool isPointer = after.is("*") && (beginsDeclaration || later.isAnyOf({")", "*"}));
  const bool isOperand = later.kind == TokenKind::Identifier || later.kind == TokenKind::Number ||
                         later.isAnyOf({"(", "~", "!"});
  const bool isBracketed = before.is("(") && after.is(")");
  const bool mayBeCast = isBracketed && (earlier.kind != TokenKind::Identifier || earlier.is("return"));
  if (after.kind == TokenKind::Identifier || isPointer || (mayBeCast && isOperand) ||
      (isBracketed && earlier.isAnyOf({"sizeof", "vec_step"})))
    return NameUse::Type;
  const bool mayBeType =
      (mayBeCast && (later.kind == TokenKind::End || later.isAnyOf({"-", "+", "*", "&", "++", "--"}))) ||
      (inMacroCall && before.isAnyOf({"(", ","}) && after.isAnyOf({")", ","})) ||
      (before.kind == TokenKind::End && (after.kind == TokenKind::End || after.is("*")));
  return mayBeType ? NameUse::TypeOrValue : NameUse::Value;
}

/// `macros` are the names of those that the unit defines.
NameUse useAt(const TokenBuffer& tokens, const TokenRef& name, const std::set<std::string_view>& macros) {
  size_t begin = 0;
  if (const Directive* directive = tokens.directiveAt(name.span.begin)) {
    const analysis::MacroParts macro(tokens.in(directive->operand));
    if (directive->kind != DirectiveKind::Define || name == macro.name ||
        macro.parameters.hasAnyOf({name.spelling}))
      return NameUse::TypeOrValue;
    begin = macro.body.span().begin;
  }
  const auto inBody = [begin](const TokenRef& token) {
    return token.span.begin >= begin ? token : TokenRef();
  };
  TokenRef call = name.enclosing();
  while (call && !call.is("(")) call = call.enclosing();
  return useAmong(
      {inBody(name.previous().previous()), inBody(name.previous()), name, name.next(), name.next().next()},
      macros.contains(inBody(call.previous()).spelling));
}

}  // namespace

NameUse useOf(std::string_view name, const PreparedUnit& unit) {
  std::set<std::string_view> macros;
  for (const SourcePtr& file : unit.map.sources) {
    for (const Directive& directive : file->outline().directives) {
      if (directive.kind == DirectiveKind::Define) macros.insert(directive.subject);
    }
  }
  NameUse use = NameUse::TypeOrValue;
  for (const SourcePtr& file : unit.map.sources) {
    if (findWord(file->code(), name) == npos) continue;
    for (const TokenRef token : file->tokens().all()) {
      if (token.is(name)) use = std::max(use, useAt(file->tokens(), token, macros));
    }
  }
  return use;
}

}  // namespace oclsp::ide
