// The launches that stand in for the host's: a few work-items, and numbers for the arguments.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "lsp/analysis/helper/lints/values.hpp"

namespace oclsp::analysis::lints {

using Coordinates = std::array<int64_t, 3>;

/// The lanes are of three sorts. The near ones are neighbours at the start of one work-group, which any real
/// launch has. The far ones lie further on in that group, and a real one may be too small for them. The rest
/// are in other groups.
class Launch {
 public:
  /// One for a kernel with no barrier and no local memory, and otherwise several. None if the tree does not
  /// say all that the kernel does, or if it has nothing that a run could find fault with. A kernel that asks
  /// for no id is a single task, with one lane.
  static std::vector<Launch> samplesFor(const Tree& tree, const Function& kernel);

  Mask near() const { return near_; }
  Mask group() const { return group_; }
  Mask all() const { return (1U << lanes_.size()) - 1; }
  /// How many dimensions the group extends in.
  size_t rank() const { return 3 - std::ranges::count(size_, 1); }
  /// The lanes that a group cannot have if it lacks one of these.
  Mask beyond(Mask lanes) const;
  /// Such as "3" or "(1, 0)".
  std::string localIdOf(size_t lane) const;

  ValuePtr argument(size_t index, const Variable& parameter) const;
  /// For a built-in that gives an id or a size. Otherwise null.
  ValuePtr query(std::string_view name, std::span<const ValuePtr> arguments) const;
  /// Differs between work-groups alone.
  const ValuePtr& groupIdentity() const { return groupIdentity_; }
  /// Differs between all lanes.
  const ValuePtr& laneIdentity() const { return laneIdentity_; }

 private:
  struct Usage;
  struct WorkItem {
    Coordinates local{};
    Coordinates group{};
  };

  void placeLanes(const Usage& usage, const std::optional<Coordinates>& required);
  void start(int64_t group, int64_t argument);
  template <typename Number>
  ValuePtr perLane(Grade grade, bool isId, Number number) const;

  std::vector<WorkItem> lanes_;
  Mask near_ = 0;
  Mask group_ = 0;
  Coordinates size_{1, 1, 1};
  Coordinates groups_{1, 1, 1};
  int64_t argument_ = 0;
  ValuePtr groupIdentity_;
  ValuePtr laneIdentity_;
};

}  // namespace oclsp::analysis::lints
