#include "lsp/check/coverage/assumptions.hpp"

#include <algorithm>
#include <span>

#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"

namespace oclsp {

Assumptions::Assumptions(const SourceFile& file, const std::vector<std::string>& macros,
                         const Assumptions* before)
    : file_(file) {
  if (before != nullptr) {
    macros_ = before->macros_;
    declared_ = before->declared_;
  }
  const std::span<const StringPiece> pieces =
      file.hostString() ? std::span(file.hostString()->pieces) : std::span<const StringPiece>();
  for (size_t index = 0; index < pieces.size(); ++index) {
    if (pieces[index].isUncertain()) pieces_.push_back({file.codeOfPiece(index), index});
  }
  for (const std::string& macro : macros) {
    if (findWord(file.code(), macro) != npos) macros_[macro] = {.macro = macro};
  }
  if (pieces_.empty() && macros_.empty()) return;
  size_t begin = 0;
  size_t initializerEnd = 0;
  for (const TokenRef token : file.tokens().all()) {
    if (token.startsDirective()) {
      const Span directive = file.tokens().directiveAt(token.span.begin)->span;
      follow({begin, directive.begin});
      follow(directive);
      begin = directive.end;
    }
    const bool endsParameter = token.is(",") && token.enclosing().is("(") && !token.enclosing().enclosing();
    if (token.is("{") && token.previous().is("="))
      initializerEnd = std::max(initializerEnd, token.partner().span.end);
    if (token.inDirective() || token.span.end <= initializerEnd ||
        !(token.isAnyOf({";", "{", "}"}) || endsParameter))
      continue;
    follow({begin, token.span.end});
    begin = token.span.end;
  }
  follow({begin, file.code().size()});
  for (const std::string_view name : locals_) declared_.erase(name);
}

void Assumptions::declare(const TokenRef& name, const Assumption& cause) {
  const std::vector<FunctionShape>& functions = file_.outline().functions;
  const auto function = std::ranges::upper_bound(functions, name.span.begin, {},
                                                 [](const FunctionShape& each) { return each.extent.end; });
  const bool isLocal = function != functions.end() && function->name.end <= name.span.begin;
  if (!declared_.try_emplace(name.spelling, cause).second || !isLocal) return;
  locals_.push_back(name.spelling);
  localsEnd_ = function->extent.end;
}

void Assumptions::follow(Span statement) {
  const TokenRange tokens = file_.tokens().in(statement);
  if (tokens.empty()) return;
  for (; !locals_.empty() && tokens.front().span.begin >= localsEnd_; locals_.pop_back())
    declared_.erase(locals_.back());
  std::optional<Assumption> cause;
  std::vector<TokenRef> arrays;
  for (const TokenRef token : tokens) {
    const bool isDeclared =
        token.kind == TokenKind::Identifier && builtins::find(token.spelling) == nullptr &&
        (token.previous().kind == TokenKind::Identifier || token.previous().isAnyOf({"*", ","})) &&
        token.next().isAnyOf({"=", ";", ",", ")", "[", "("});
    // Behind a bracket or `=`, such a name is an operand.
    const bool isInHead = token.enclosing() == tokens.front().enclosing() || !token.enclosing().enclosing() ||
                          tokens.front().is("for");
    if (isDeclared && isInHead && cause) declare(token, *cause);
    if (isDeclared && token.next().is("[")) arrays.push_back(token);
    if (macros_.contains(token.spelling) || declared_.contains(token.spelling))
      tainted_.insert(token.span.begin);
    if (!cause) cause = within(token.span);
    if (const auto macro = macros_.find(token.spelling); !cause && macro != macros_.end())
      cause = macro->second;
    if (const auto name = declared_.find(token.spelling); !cause && name != declared_.end())
      cause = name->second;
  }
  if (!cause) cause = within(tokens.span());
  if (!cause) return;
  statements_[statement.end] = {statement.begin, *cause};
  if (!condition_ && tokens[0].startsDirective() && tokens[1].isAnyOf({"if", "elif"}))
    condition_ = {statement.begin, *cause};
  if (tokens[0].startsDirective() && tokens[1].is("define"))
    macros_.try_emplace(std::string(tokens[2].spelling), *cause);
  for (const TokenRef& array : arrays) {
    if (array.previous().kind == TokenKind::Identifier) declare(array, *cause);
  }
}

/// A piece with no text counts where it touches the span.
std::optional<Assumption> Assumptions::within(Span span) const {
  auto found = std::ranges::lower_bound(pieces_, span.begin, {},
                                        [](const PlacedPiece& each) { return each.code.end; });
  for (; found != pieces_.end() && found->code.begin <= span.end; ++found) {
    const bool overlaps = found->code.begin < span.end && span.begin < found->code.end;
    if (overlaps || found->code.size() == 0) return Assumption{found->index};
  }
  return std::nullopt;
}

std::optional<Assumption> Assumptions::first() const {
  if (!pieces_.empty()) return Assumption{pieces_.front().index};
  return macros_.empty() ? std::nullopt : std::optional(macros_.begin()->second);
}

std::optional<Assumption> Assumptions::beside(size_t offset) const {
  const TokenRange rest = file_.tokens().in({offset, npos});
  const TokenRef here = file_.tokens().at(offset) ? file_.tokens().at(offset) : rest.front();
  const TokenRef before = file_.tokens().before(here.span.begin);
  const TokenRef after = file_.tokens().after(here.span.end);
  // A value cannot break the next statement, though code that was left out can.
  const bool endsStatement = before.isAnyOf({";", "{", "}"});
  for (const TokenRef& token : {before, here, after}) {
    if (const auto macro = macros_.find(token.spelling); macro != macros_.end()) return macro->second;
  }
  return within({!before ? 0 : endsStatement ? before.span.end : before.span.begin, after.span.end});
}

std::optional<Assumption> Assumptions::affecting(size_t offset) const {
  const auto statement = statements_.upper_bound(offset);
  const bool holdsIt = statement != statements_.end() && statement->second.first <= offset;
  return holdsIt ? std::optional(statement->second.second) : std::nullopt;
}

std::optional<Assumption> Assumptions::inConditionBefore(size_t offset) const {
  return condition_ && condition_->first < offset ? std::optional(condition_->second) : std::nullopt;
}

std::optional<Assumption> Assumptions::thatMaySpell(std::string_view name, size_t offset) const {
  for (const auto& [code, index] : pieces_) {
    const TokenRef token = file_.tokens().at(code.begin);
    if (code.size() == 0 || token.kind != TokenKind::Identifier) continue;
    const std::string_view prefix = file_.code({token.span.begin, code.begin});
    const std::string_view suffix = file_.code({std::min(code.end, token.span.end), token.span.end});
    const bool fits = prefix.size() + suffix.size() > 0 && name.starts_with(prefix) && name.ends_with(suffix);
    if (fits || token.is(name) || token.span.contains(offset)) return Assumption{index};
  }
  // A macro may paste it together from an assumed value.
  const TokenRef used = file_.tokens().at(offset);
  if (!used || used.is(name)) return std::nullopt;
  return affecting(offset);
}

}  // namespace oclsp
