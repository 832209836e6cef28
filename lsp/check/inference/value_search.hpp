// Looks for the build of one variant: it proposes changes, and the device's compiler judges each.
#pragma once

#include <compare>
#include <set>
#include <string>
#include <vector>

#include "lsp/check/inference/doubts.hpp"

namespace oclsp {

/// A build, and what the compiler made of it.
struct Trial {
  InferredBuild build;
  PreparedUnitPtr unit;
  /// About its errors, in their order. The user's own mistakes have none, and so do not steer the search.
  std::vector<Doubt> doubts;
  size_t errors = 0;
  /// Some error could be gone in another version of the language.
  bool mayNeedVersion = false;
  /// It needs something that the device does not have.
  bool lacksFeature = false;
  /// The device gave no verdict, or refused an option.
  bool hasFailed = false;

  /// Less is better.
  std::tuple<bool, size_t, size_t> cost() const;
};

/// The same builder with the program that `build` makes of its source.
Builder builderFor(Builder builder, const InferredBuild& build);
Task<PreparedUnitPtr> prepareFor(Builder builder);

/// It makes at most `limits::inferenceCompiles` compiles, and the same ones for the same input.
class ValueSearch {
 public:
  /// The `pinned` macros stay as they are in the build that it starts from.
  explicit ValueSearch(Builder builder, std::vector<std::string> pinned = {})
      : builder_(std::move(builder)), pinned_(std::move(pinned)) {}

  /// Both need this object to outlive the task.
  Task<Trial> improve(InferredBuild start);
  Task<Trial> attempt(InferredBuild build);

 private:
  Task<Trial> complete(InferredBuild build);
  bool fill(InferredBuild& build, const Trial& trial, std::set<std::string>& switched) const;
  bool apply(InferredBuild& build, const Switching& switching) const;
  std::vector<InferredBuild> neighboursOf(const Trial& trial) const;
  bool isNew(const InferredBuild& build) const;

  Builder builder_;
  std::vector<std::string> pinned_;
  std::vector<InferredBuild> tried_;
};

/// The options that the host's `-cl-std` may stand for on the device, the newest first.
std::vector<DriverOption> versionsFor(const HostOption& host, const Device& device);

}  // namespace oclsp
