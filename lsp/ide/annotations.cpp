#include "lsp/ide/annotations.hpp"

#include <algorithm>
#include <optional>
#include <string_view>

#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"

namespace oclsp::ide {
namespace {

using analysis::Role;
using analysis::SymbolKind;

std::optional<SymbolKind> builtinKindOf(const TokenRef& token) {
  using builtins::Kind;
  const builtins::Builtin* builtin =
      token.kind == TokenKind::Identifier ? builtins::find(token.spelling) : nullptr;
  if (builtin == nullptr || builtin->kind == Kind::Qualifier || builtin->kind == Kind::Keyword ||
      token.previous().isAnyOf({".", "->"}))
    return std::nullopt;
  if (builtin->kind == Kind::Function)
    return token.next().is("(") ? std::optional(SymbolKind::Function) : std::nullopt;
  return builtin->kind == Kind::Type ? SymbolKind::Typedef : SymbolKind::Macro;
}

std::string lastWordOf(std::string_view text) {
  return {std::find_if_not(text.rbegin(), text.rend(), isIdentifierChar).base(), text.end()};
}

/// The names on which all overloads agree. One letter, or the name of an only parameter, would say nothing.
std::vector<std::string> builtinParameters(std::string_view name, size_t count) {
  const builtins::Builtin* builtin = builtins::find(name);
  std::vector<std::string> names;
  if (builtin == nullptr || count < 2) return names;
  for (const builtins::Overload& signature : builtin->signatures) {
    if (signature.parameters.size() != count) continue;
    for (size_t index = 0; index < count; ++index) {
      const std::string word = lastWordOf(signature.parameters[index]);
      if (names.size() == index) names.push_back(word);
      if (names[index] != word || word.size() == 1) names[index].clear();
    }
  }
  return names;
}

/// Empty unless the function has `count` parameters, since a macro among the arguments may stand for several.
std::vector<std::string> parametersOf(const analysis::SymbolUse& callee, size_t count) {
  const analysis::Symbol& symbol = *callee.symbol;
  const bool fits = callee.role() == Role::Reference && symbol.kind != SymbolKind::Macro &&
                    symbol.parameterNames.size() == count;
  return fits ? symbol.parameterNames : std::vector<std::string>();
}

/// Such a call may have other arguments in each branch of a conditional.
bool spansDirective(const TokenBuffer& tokens, const TokenRef& open) {
  const auto next = std::ranges::upper_bound(tokens.directives(), open.span.begin, {},
                                             [](const Directive& directive) { return directive.span.begin; });
  return next != tokens.directives().end() && next->span.begin < open.partner().span.begin;
}

}  // namespace

std::vector<Colouring> coloursIn(const analysis::FileSymbols& symbols, const SourceId& source) {
  const SourceFile* file = symbols.prepared().fileAt(source);
  if (file == nullptr) return {};
  const Text& text = *file->text();
  std::vector<Colouring> all;
  for (const Span inactive : symbols.inactiveIn(source)) {
    const size_t last = text.lineOf(inactive.end);
    for (size_t line = text.lineOf(inactive.begin); line <= last; ++line) {
      const Span span = text.lineSpan(line);
      if (span.size() > 0 && span.begin >= inactive.begin) all.push_back({.span = span, .isInactive = true});
    }
  }
  for (const analysis::SymbolUse& use : symbols.usesIn(source)) {
    if (!use.occurrence->pasted)
      all.push_back({use.span, use.symbol->kind, use.role() != Role::Reference, use.symbol->readOnly});
  }
  for (const TokenRef token : file->tokens().all()) {
    if (const std::optional<SymbolKind> kind = builtinKindOf(token))
      all.push_back({.span = file->locate(token.span).span, .kind = *kind, .isBuiltin = true});
  }
  // Of those that begin together, the one that was added first wins.
  std::ranges::stable_sort(all, {}, [](const Colouring& colouring) { return colouring.span.begin; });
  std::vector<Colouring> apart;
  for (const Colouring& colouring : all) {
    if (apart.empty() || apart.back().span.end <= colouring.span.begin) apart.push_back(colouring);
  }
  return apart;
}

std::vector<ParameterHint> hintsIn(const analysis::FileSymbols& symbols, const SourceId& source, Span shown) {
  const SourceFile* file = symbols.prepared().fileAt(source);
  if (file == nullptr) return {};
  const std::vector<Span> inactive = symbols.inactiveIn(source);
  std::vector<ParameterHint> hints;
  for (const TokenRef open : file->tokens().all()) {
    if (!open.is("(") || !open.partner() || open.previous().kind != TokenKind::Identifier) continue;
    const Span call = file->locate({open.previous().span.begin, open.partner().span.begin}).span;
    if (call.end < shown.begin || call.begin > shown.end || spansDirective(file->tokens(), open) ||
        analysis::isInactive(inactive, {call.begin, call.begin + 1}))
      continue;
    const std::vector<TokenRange> arguments = open.arguments();
    if (std::ranges::any_of(arguments, &TokenRange::empty)) continue;
    const analysis::SymbolUse* callee = symbols.useAt(source, call.begin);
    const std::vector<std::string> names =
        callee != nullptr ? parametersOf(*callee, arguments.size())
                          : builtinParameters(open.previous().spelling, arguments.size());
    for (size_t index = 0; index < names.size(); ++index) {
      const size_t offset = file->locate(arguments[index].span()).span.begin;
      if (!names[index].empty() && !arguments[index].back().is(names[index]) &&
          shown.covers({offset, offset}))
        hints.push_back({offset, names[index]});
    }
  }
  std::ranges::sort(hints, {}, &ParameterHint::offset);
  return hints;
}

}  // namespace oclsp::ide
