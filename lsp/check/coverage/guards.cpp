#include "lsp/check/coverage/guards.hpp"

#include <algorithm>
#include <iterator>
#include <optional>

#include "base/strings.hpp"
#include "lsp/syntax/condition.hpp"

namespace oclsp {
namespace {

constexpr size_t mostGuardsNamed = 8;
constexpr size_t mostGuardTokens = 64;

/// In these functions, `words` are a directive's name and operand.
bool testsDefinition(TokenRange words) {
  return words.front().spelling.ends_with("def");
}

/// The value of a condition that no macro can change.
std::optional<bool> constantValueOf(TokenRange words) {
  if (testsDefinition(words)) return std::nullopt;
  const TokenRange condition = words.dropFront(1);
  const auto isMacro = [](const Token& token) {
    return token.kind == TokenKind::Identifier && !token.isAnyOf({"true", "false"});
  };
  if (std::ranges::none_of(condition, isMacro)) return evaluateCondition(condition.toVector());
  // `0 && ...` and `... && 0` switch a branch off and keep its condition for later.
  const size_t size = condition.size();
  const bool switchedOff = size > 2 && ((condition[0].is("0") && condition[1].is("&&")) ||
                                        (condition[size - 2].is("&&") && condition[size - 1].is("0")));
  return switchedOff && !condition.hasAnyOf({"||", "?"}) ? std::optional(false) : std::nullopt;
}

std::string expressionOf(TokenRange words, bool negated) {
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
  const TokenBuffer tokens(expression);
  for (const Token& token : tokens.all()) {
    if (token.kind == TokenKind::Identifier && !token.is("defined")) names.emplace_back(token.spelling);
  }
  return names;
}

Guards::Guards(const SourceFile& file, bool skipIncludeGuard) : tokens_(file.tokens()) {
  const bool skipsFirst = skipIncludeGuard && !file.outline().guard.empty();
  for (const Directive& directive : tokens_.directives().subspan(skipsFirst ? 1 : 0)) {
    if (opensConditional(directive.kind)) {
      innermost_[&directive] =
          add({&directive, false, &directive, innermostOf(tokens_.branchAround(directive.span.begin))});
    } else if (directive.kind == DirectiveKind::Else || directive.kind == DirectiveKind::ElseIf) {
      const GuardLink* before = innermostOf(tokens_.previousBranch(directive));
      if (before == nullptr) continue;
      const GuardLink* failed = add({before->test, true, before->conditional, before->outer});
      innermost_[&directive] = directive.kind == DirectiveKind::Else
                                   ? failed
                                   : add({&directive, false, before->conditional, failed});
    }
  }
}

const Guards::GuardLink* Guards::add(GuardLink link) {
  link.disabled =
      (link.outer && link.outer->disabled) || constantValueOf(tokens_.wordsOf(*link.test)) == link.negated;
  return &links_.emplace_back(link);
}

const Guards::GuardLink* Guards::innermostOf(const Directive* branch) const {
  return innermost_.contains(branch) ? innermost_.at(branch) : nullptr;
}

std::vector<Guard> Guards::at(size_t offset) const {
  std::vector<Guard> guards;
  for (const GuardLink* link = innermostOf(tokens_.branchAround(offset));
       link != nullptr && guards.size() < mostGuardsNamed; link = link->outer)
    guards.push_back({expressionOf(tokens_.wordsOf(*link->test), link->negated), link->conditional});
  return guards;
}

bool Guards::disables(size_t offset) const {
  const GuardLink* link = innermostOf(tokens_.branchAround(offset));
  return link != nullptr && link->disabled;
}

UnitGuards::UnitGuards(const PreparedUnit& unit) : unit_(unit) {
  for (const SourcePtr& file : unit.map.sources)
    sources_.emplace(file->id(), &file - unit.map.sources.data());
  for (const Include& include : unit.includes) includesOf_.emplace(include.target, &include);
}

const Guards& UnitGuards::in(size_t source) {
  const SourceFile& file = *unit_.map.sources[source];
  const std::vector<Directive>& directives = file.outline().directives;
  // An include guard matters only if the file is read, and something else has defined its macro.
  const bool guardIsIdle = directives.size() < 2 || unit_.seemsReached(source, directives[1].span.begin) ||
                           !unit_.seemsReached(source, directives[0].span.begin);
  return guards_.try_emplace(source, file, guardIsIdle).first->second;
}

SkipReason UnitGuards::ofFile(size_t source) {
  const SourceId& id = unit_.map.sources[source]->id();
  if (std::ranges::count(unit_.unit.fragments, id, &Fragment::source) > 0) return {};
  std::optional<SkipReason> first;
  for (auto [entry, end] = includesOf_.equal_range(id); entry != end; ++entry) {
    if (entry->second->live) return ofInclude(*entry->second);
    if (!first || first->disabled) first = ofInclude(*entry->second);
  }
  return first.value_or(SkipReason());
}

SkipReason UnitGuards::ofInclude(const Include& include) {
  SkipReason skip;
  for (const Include* step = &include; step != nullptr;
       step = step->parent ? &unit_.includes[*step->parent] : nullptr) {
    if (!step->at) continue;
    const size_t includer = sources_.at(step->at->source);
    const size_t offset = unit_.map.sources[includer]->codeOffset(step->at->span.begin);
    std::ranges::move(in(includer).at(offset), std::back_inserter(skip.guards));
    skip.disabled = skip.disabled || in(includer).disables(offset);
  }
  return skip;
}

}  // namespace oclsp
