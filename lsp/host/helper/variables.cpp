#include "lsp/host/helper/variables.hpp"

#include <algorithm>
#include <utility>

namespace oclsp::host {
namespace {

/// The strings or lists on the way from `before` to `after`, the last first. Empty unless each was made by
/// appending to the one before.
std::vector<const Value*> appendsBetween(const Value* before, const Value* after) {
  std::vector<const Value*> steps;
  for (; after != before && after != before->doubtfulCopy; after = after->parts.front()) {
    const bool appends = after->is(ValueKind::Joined) || after->is(ValueKind::JoinedList);
    if (!appends || after->parts.empty() || after->serial < before->serial) return {};
    steps.push_back(after);
  }
  return steps;
}

}  // namespace

Variable* Scope::find(std::string_view name) {
  for (Scope* scope = this; scope != nullptr; scope = scope->parent) {
    if (const auto found = scope->names.find(name); found != scope->names.end()) return found->second;
  }
  return nullptr;
}

Scope& Scope::enclosing(ScopeKind widest) {
  Scope* scope = this;
  while (scope->kind > widest) scope = scope->parent;
  return *scope;
}

Variable& Variables::declare(Scope& scope, std::string_view name) {
  Variable*& variable = scope.names[std::string(name)];
  if (variable == nullptr)
    variable = &variables_.emplace_back(Variable{.serial = variables_.size(),
                                                 .isShared = scope.kind <= ScopeKind::Class,
                                                 .isField = scope.kind == ScopeKind::Class});
  return *variable;
}

void Variables::set(Variable& variable, const Value* value) {
  if (!replaced_.empty()) replaced_.back().try_emplace(variable.serial, variable.value);
  variable.value = value;
}

void Variables::runAlternatives(size_t count, Span span, size_t conditions,
                                const std::function<void(size_t)>& run) {
  std::map<size_t, std::vector<const Value*>> outcomes;
  for (size_t index = 0; index < count; ++index) {
    replaced_.emplace_back();
    run(index);
    for (const auto& [serial, before] : replaced_.back())
      outcomes[serial].push_back(std::exchange(variables_[serial].value, before));
    replaced_.pop_back();
  }
  for (auto& [serial, after] : outcomes) {
    Variable& variable = variables_[serial];
    const Value* before = variable.value;
    const Value* merged = before != nullptr ? withAppended(before, after, span) : nullptr;
    // The host may always take one of the branches that change a string, and run a loop at least once.
    if (before != nullptr && merged == nullptr && after.size() < count)
      after.push_back(values_.doubtful(before));
    set(variable, merged != nullptr ? merged : values_.choice(after, conditions));
  }
}

/// If the alternatives only appended, `before` with a mark and with what the first appended. Else null.
const Value* Variables::withAppended(const Value* before, const std::vector<const Value*>& outcomes,
                                     Span span) {
  std::vector<std::vector<const Value*>> all;
  for (const Value* outcome : outcomes) {
    if (all.emplace_back(appendsBetween(before, outcome)).empty()) return nullptr;
  }
  const std::vector<const Value*>& first = all.front();
  const size_t at = first.back()->parts.back()->span.begin;
  std::vector parts{before, values_.piece({PieceKind::Branch, {at, at}})};
  for (auto step = first.rbegin(); step != first.rend(); ++step)
    parts.insert(parts.end(), (*step)->parts.begin() + 1, (*step)->parts.end());
  for (const auto& steps : all) {
    for (const Value* step : steps) step->isDiscarded = true;
  }
  return values_.make({first.front()->kind, span, "", std::move(parts)});
}

}  // namespace oclsp::host
