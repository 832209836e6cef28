#include "lsp/check/guards.hpp"

#include <algorithm>
#include <iterator>
#include <span>

#include "base/strings.hpp"
#include "lsp/source/condition.hpp"
#include "lsp/source/host_syntax.hpp"
#include "lsp/source/source_file.hpp"

namespace oclsp {
namespace {

constexpr size_t mostGuardsNamed = 8;
constexpr size_t mostGuardTokens = 64;

/// The directive's name, and then its operand.
std::vector<Token> wordsOfDirective(std::string_view code, const Directive& directive) {
  Lexer lexer(code, directive.span.begin);
  Token hash = lexer.next();
  return readDirective(lexer, hash);
}

bool testsDefinition(const std::vector<Token>& words) {
  return words.front().spelling.ends_with("def");
}

/// The value of a condition that no macro can change.
std::optional<bool> constantValueOf(const std::vector<Token>& words) {
  if (testsDefinition(words)) return std::nullopt;
  const std::span<const Token> condition = std::span(words).subspan(1);
  const auto isMacro = [](const Token& token) {
    return token.kind == TokenKind::Identifier && !isOneOf(token, {"true", "false"});
  };
  if (std::ranges::none_of(condition, isMacro)) return evaluateCondition(condition);
  // `0 && ...` and `... && 0` switch a branch off and keep its condition for later.
  const size_t size = condition.size();
  const bool switchedOff = size > 2 && ((condition[0].is("0") && condition[1].is("&&")) ||
                                        (condition[size - 2].is("&&") && condition[size - 1].is("0")));
  return switchedOff && !hasOneOf(condition, {"||", "?"}) ? std::optional(false) : std::nullopt;
}

std::string expressionOf(const std::vector<Token>& words, bool negated) {
  std::string text;
  for (size_t index = 1; index < std::min(words.size(), mostGuardTokens); ++index)
    text.append(index > 1 && words[index].followsSpace ? " " : "").append(words[index].spelling);
  if (words.size() > mostGuardTokens) text += " ...";
  if (testsDefinition(words))
    return (negated != words.front().spelling.ends_with("ndef") ? "!defined(" : "defined(") + text + ")";
  return negated ? "!(" + text + ")" : contains(text, "||") ? "(" + text + ")" : text;
}

}  // namespace

std::vector<std::string> Guard::macros() const {
  std::vector<std::string> names;
  Lexer lexer(expression);
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    if (token.kind == TokenKind::Identifier && !token.is("defined")) names.emplace_back(token.spelling);
  }
  return names;
}

Guards::Guards(std::string_view code, const Outline& outline, bool skipIncludeGuard)
    : code_(code), outline_(outline) {
  using enum DirectiveKind;
  struct Open {
    std::optional<size_t> outer;
    /// The branch that is being read, unless that is the `#else`.
    std::optional<size_t> tested;
  };
  std::vector<Open> open;
  std::optional<size_t> current;
  for (const Directive& directive : outline.directives) {
    const DirectiveKind kind = directive.kind;
    if (kind == If || kind == IfDefined || kind == IfNotDefined) {
      open.push_back({current});
      if (!skipIncludeGuard || outline.guard.empty() || !openAfter_.empty())
        current = open.back().tested = add(directive, false, openAfter_.size(), current);
    } else if (kind == EndIf && !open.empty()) {
      current = open.back().outer;
      open.pop_back();
    } else if (isConditional(kind) && !open.empty() && open.back().tested) {
      const Branch before = branches_[*open.back().tested];
      current = add(*before.test, true, before.conditional, before.outer);
      open.back().tested.reset();
      if (kind == ElseIf) current = open.back().tested = add(directive, false, before.conditional, current);
    }
    openAfter_.push_back(current);
  }
}

size_t Guards::add(const Directive& test, bool negated, size_t conditional, std::optional<size_t> outer) {
  const bool disabled =
      (outer && branches_[*outer].disabled) || constantValueOf(wordsOfDirective(code_, test)) == negated;
  branches_.push_back({&test, negated, conditional, outer, disabled});
  return branches_.size() - 1;
}

std::optional<size_t> Guards::innermostAt(size_t offset) const {
  const auto next = std::ranges::upper_bound(outline_.directives, offset, {},
                                             [](const Directive& each) { return each.span.begin; });
  return next == outline_.directives.begin() ? std::nullopt
                                             : openAfter_[next - outline_.directives.begin() - 1];
}

std::vector<Guard> Guards::at(size_t offset) const {
  std::vector<Guard> guards;
  for (auto index = innermostAt(offset); index && guards.size() < mostGuardsNamed;
       index = branches_[*index].outer) {
    const Branch& branch = branches_[*index];
    guards.push_back(
        {expressionOf(wordsOfDirective(code_, *branch.test), branch.negated), branch.conditional});
  }
  return guards;
}

bool Guards::disables(size_t offset) const {
  const std::optional<size_t> index = innermostAt(offset);
  return index && branches_[*index].disabled;
}

UnitGuards::UnitGuards(const Assembly& unit) : unit_(unit) {
  for (const SourcePtr& file : unit.map.sources)
    sources_.emplace(file->path(), &file - unit.map.sources.data());
  for (const Include& include : unit.includes) includesOf_.emplace(include.target, &include);
}

const Guards& UnitGuards::in(size_t source) {
  const SourceFile& file = *unit_.map.sources[source];
  const std::vector<Directive>& directives = file.outline().directives;
  // An include guard matters only if the file is read, and something else has defined its macro.
  const bool guardIsIdle = directives.size() < 2 || seemsReached(unit_, source, directives[1].span.begin) ||
                           !seemsReached(unit_, source, directives[0].span.begin);
  return guards_.try_emplace(source, file.code(), file.outline(), guardIsIdle).first->second;
}

Skip UnitGuards::ofFile(size_t source) {
  const std::string& path = unit_.map.sources[source]->path();
  if (std::ranges::count(unit_.unit.fragments, path, &Fragment::path) > 0) return {};
  std::optional<Skip> first;
  for (auto [entry, end] = includesOf_.equal_range(path); entry != end; ++entry) {
    if (entry->second->live) return ofInclude(*entry->second);
    if (!first || first->disabled) first = ofInclude(*entry->second);
  }
  return first.value_or(Skip());
}

Skip UnitGuards::ofInclude(const Include& include) {
  Skip skip;
  for (const Include* step = &include; step != nullptr;
       step = step->parent ? &unit_.includes[*step->parent] : nullptr) {
    if (!step->at) continue;
    const size_t includer = sources_.at(step->at->path);
    const size_t offset = unit_.map.sources[includer]->codeOffset(step->at->span.begin);
    std::ranges::move(in(includer).at(offset), std::back_inserter(skip.guards));
    skip.disabled = skip.disabled || in(includer).disables(offset);
  }
  return skip;
}

bool seemsReached(const Assembly& unit, size_t source, size_t offset) {
  const std::vector<Span>& skipped = unit.skipped[source];
  const auto after = std::ranges::upper_bound(skipped, offset, {}, &Span::end);
  return after == skipped.end() || !after->contains(offset);
}

}  // namespace oclsp
