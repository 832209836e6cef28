// Where the lanes are in a function, and how their ways part and meet.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "lsp/analysis/helper/lints/launch.hpp"

namespace oclsp::analysis::lints {

/// The conditions that lead to a place, from the innermost out. Exact ones are left out, since the masks say
/// all about them. Null is the start of the kernel.
struct Path {
  std::shared_ptr<Path> outer;
  ValuePtr condition;
  size_t depth = 1;
  /// The sample cannot tell whether the lanes come this way.
  bool isUnknown = false;
  /// The sample goes the other way, but all work-items would come this way with other arguments.
  bool isAgainstSample = false;
  bool varies = false;
  bool isOfLoop = false;
  /// The whole group has left the kernel this way.
  bool hasEnded = false;

  bool isGuess() const { return isUnknown || isAgainstSample; }
};

using PathPtr = std::shared_ptr<Path>;

template <typename Test>
bool anyOn(const PathPtr& path, Test test, const Path* end = nullptr) {
  for (const Path* step = path.get(); step != end; step = step->outer.get()) {
    if (std::invoke(test, *step)) return true;
  }
  return false;
}

/// False if the conditions that lead to the one may exclude the other.
bool mayBothHappen(const PathPtr& first, const PathPtr& second);

/// Why not all work-items of a group may be at a place.
struct Divergence {
  const Node* condition = nullptr;
  /// The `return`, `break` or `continue` by which some have gone, if the condition's branch has ended.
  const Node* jump = nullptr;
  /// Two lanes that show it. None if it is only suspected.
  Mask witnesses = 0;
  /// How many calls deep the condition is.
  size_t depth = 0;
};

enum Jump : uint8_t { ByBreak, ByContinue, ByReturn };

/// How far barriers have ordered the accesses to memory. The numbers are indexes into the log of accesses.
struct Ordering {
  /// The first that no barrier with a fence for that memory has followed.
  size_t local = 0;
  size_t global = 0;
  /// The first that no barrier at all has followed, and the barrier before it.
  size_t any = 0;
  const Node* barrier = nullptr;
};

struct State {
  /// The frames of the functions that are running. Null for a variable that has no value yet.
  std::vector<ValuePtr> variables;
  /// The lanes that some launch brings here. With none, the place is not reached.
  Mask possible = 0;
  /// Those that the sample brings here, or may.
  Mask active = 0;
  PathPtr path;
  /// For each kind of jump, whether some work-items have taken it and are yet to rejoin.
  std::array<std::optional<Divergence>, 3> gone;
  Ordering ordering;
};

/// Leaves in `state` the way on which the condition holds, and returns the other.
State split(State& state, const ValuePtr& condition, const Launch& launch, bool isOfLoop = false);

/// Adds the lanes of `other` to `state`. A barrier on either way counts as one on both.
void merge(State& state, State other);

/// Keeps the one that has the better witnesses.
void keepSurer(std::optional<Divergence>& kept, const std::optional<Divergence>& other);

}  // namespace oclsp::analysis::lints
