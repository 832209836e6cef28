#include "lsp/analysis/helper/lints/flow.hpp"

#include <algorithm>
#include <utility>

namespace oclsp::analysis::lints {
namespace {

PathPtr commonPart(PathPtr first, PathPtr second) {
  while (first != second) {
    PathPtr& deeper = !second || (first && first->depth > second->depth) ? first : second;
    deeper = deeper->outer;
  }
  return first;
}

}  // namespace

bool mayBothHappen(const PathPtr& first, const PathPtr& second) {
  const PathPtr common = commonPart(first, second);
  if (anyOn(first, &Path::hasEnded, common.get())) return false;
  const auto count = [&](auto test) {
    return (anyOn(first, test, common.get()) ? 1 : 0) + (anyOn(second, test, common.get()) ? 1 : 0);
  };
  const auto isChoice = [](const Path& step) { return !step.varies && !step.isOfLoop; };
  if (count(isChoice) == 2 && count([&](const Path& step) { return isChoice(step) && step.isGuess(); }) > 0)
    return false;
  return count([](const Path& step) { return step.varies && step.isGuess() && !step.isOfLoop; }) < 2;
}

State split(State& state, const ValuePtr& condition, const Launch& launch, bool isOfLoop) {
  const std::array mayTake{~condition->whereFalse(), ~condition->whereTrue()};
  const Mask open = ~condition->whereFixed();
  if ((state.possible & (mayTake[1] | open)) == 0) return {};
  if ((state.possible & (mayTake[0] | open)) == 0) return std::exchange(state, {});
  const Mask group = state.possible & launch.group();
  const bool varies = condition->differingIn(group) != 0;
  State other = state;
  for (size_t index = 0; index < 2; ++index) {
    State& way = index == 0 ? state : other;
    const bool isAgainstSample = !varies && (group & mayTake.at(index)) == 0;
    way.possible &= mayTake.at(index) | open;
    way.active &= way.possible & (isAgainstSample ? launch.group() : mayTake.at(index));
    if (condition->grade == Grade::Exact) continue;
    way.path =
        std::make_shared<Path>(way.path, condition, way.path ? way.path->depth + 1 : 1,
                               (way.active & ~condition->known) != 0, isAgainstSample, varies, isOfLoop);
  }
  return other;
}

void merge(State& state, State other) {
  if (other.possible == 0) return;
  if (state.possible == 0) {
    state = std::move(other);
    return;
  }
  const PathPtr common = commonPart(state.path, other.path);
  std::vector<ValuePtr> conditions;
  bool isUnknown = false;
  for (const PathPtr& path : {state.path, other.path}) {
    for (const Path* step = path.get(); step != common.get(); step = step->outer.get()) {
      conditions.push_back(step->condition);
      isUnknown = isUnknown || step->isUnknown;
    }
  }
  Meeting meeting{{state.possible, other.possible}, {state.active, other.active}};
  if (!conditions.empty()) meeting.selector = opaque(0, conditions);
  if (!isUnknown) meeting.likelier = anyOn(other.path, &Path::isAgainstSample, common.get()) ? 0 : 1;
  for (size_t slot = 0; slot < state.variables.size(); ++slot) {
    if (state.variables[slot] != other.variables[slot])
      state.variables[slot] = join(state.variables[slot], other.variables[slot], meeting);
  }
  state.possible |= other.possible;
  state.active |= other.active;
  state.path = common;
  for (size_t jump = 0; jump < state.gone.size(); ++jump) keepSurer(state.gone.at(jump), other.gone.at(jump));
  Ordering& ordering = state.ordering;
  if (other.ordering.any > ordering.any) ordering.barrier = other.ordering.barrier;
  ordering = {std::max(ordering.local, other.ordering.local),
              std::max(ordering.global, other.ordering.global), std::max(ordering.any, other.ordering.any),
              ordering.barrier};
}

void keepSurer(std::optional<Divergence>& kept, const std::optional<Divergence>& other) {
  // Near lanes have the lower bits.
  if (other &&
      (!kept || (other->witnesses != 0 && (kept->witnesses == 0 || other->witnesses < kept->witnesses))))
    kept = other;
}

}  // namespace oclsp::analysis::lints
