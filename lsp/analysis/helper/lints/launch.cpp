#include "lsp/analysis/helper/lints/launch.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <set>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/analysis/helper/describe.hpp"

namespace oclsp::analysis::lints {
namespace {

constexpr int64_t sampleGroups = 16;
constexpr int64_t sampleSubGroupSize = 32;
/// Large enough that the lanes pass a test of their ids against it.
constexpr int64_t largeArgument = 4096;

std::optional<Coordinates> requiredSizeOf(const Function& kernel) {
  const std::string head = headOf(kernel.cursor);
  const size_t attribute = head.find("reqd_work_group_size(");
  if (attribute == npos) return std::nullopt;
  Coordinates size{};
  size_t at = attribute;
  for (int64_t& each : size) {
    at = head.find_first_not_of(' ', head.find_first_of("(,", at) + 1);
    const auto [end, error] = std::from_chars(&head.at(at), head.data() + head.size(), each);
    if (each < 1 || each > largeArgument || (*end != ',' && *end != ')')) return std::nullopt;
  }
  return size;
}

}  // namespace

/// What a kernel and the functions that it calls ask for. The masks have a bit for each dimension.
struct Launch::Usage {
  const Tree& tree;
  unsigned localIds = 0;
  unsigned globalIds = 0;
  unsigned groupIds = 0;
  /// The length of the longest local array that may have one element for each work-item of a large group.
  int64_t longestRow = 256;
  bool cooperates = false;
  /// It uses global memory or a work-group function, or declares a variable with no value.
  bool mayErr = false;
  bool isUnclear = false;
  std::vector<const Function*> pending;
  std::set<const Function*> seen;

  void addAllFrom(const Function& kernel) {
    for (pending = {&kernel}; !pending.empty();) {
      const Function& function = *pending.back();
      pending.pop_back();
      if (!seen.insert(&function).second) continue;
      isUnclear = isUnclear || function.isUnclear;
      add(function.body);
    }
  }

  void add(const Node& node) {
    for (const Node& child : node.children) add(child);
    if (node.kind == NodeKind::Call) pending.push_back(&tree.functions[node.number]);
    const Variable* memory = node.variable && node.variable->target ? node.variable->target : node.variable;
    cooperates = cooperates || (memory != nullptr && memory->space == Space::Local);
    if (memory != nullptr && memory->space == Space::Local && memory->type.elementBytes > 0) {
      const int64_t length = memory->type.bytes / memory->type.elementBytes;
      if (length == 512 || length == 1024) longestRow = std::max(longestRow, length);
    }
    mayErr = mayErr || (memory != nullptr && memory->space == Space::Global) ||
             contains(node.name, "work_group") || (node.kind == NodeKind::Declare && node.children.empty());
    if (node.kind != NodeKind::Builtin) return;
    const Node* dimension = node.children.empty() ? nullptr : &node[0];
    while (dimension != nullptr && dimension->kind == NodeKind::Convert) dimension = &(*dimension)[0];
    const bool isPlain = dimension != nullptr && dimension->kind == NodeKind::Integer;
    const unsigned bit = !isPlain ? 1 : dimension->number == 1 ? 2 : dimension->number == 2 ? 4 : 1;
    if (isAmong(node.name, "get_local_id get_local_linear_id get_sub_group_local_id get_sub_group_id"))
      localIds |= bit;
    if (isAmong(node.name, "get_global_id get_global_linear_id")) globalIds |= bit;
    if (node.name == "get_group_id") groupIds |= bit;
    cooperates = cooperates || node.name.ends_with("barrier");
  }
};

std::vector<Launch> Launch::samplesFor(const Tree& tree, const Function& kernel) {
  Usage usage{tree};
  usage.addAllFrom(kernel);
  if (usage.isUnclear || !(usage.mayErr || usage.cooperates)) return {};
  Launch launch;
  launch.placeLanes(usage, requiredSizeOf(kernel));
  std::vector<Launch> samples(usage.cooperates ? 3 : 1, launch);
  samples[0].start(0, largeArgument);
  if (!usage.cooperates) return samples;
  // The first group may take the branches for an edge, and an argument may be the size of the group.
  samples[1].start(1, 4 * largeArgument);
  samples[2].start(0, launch.size_[0] * launch.size_[1] * launch.size_[2]);
  return samples;
}

void Launch::placeLanes(const Usage& usage, const std::optional<Coordinates>& required) {
  // A kernel that asks for local ids, but not in some dimension, most likely has groups of size 1 there.
  const unsigned asked = usage.localIds != 0 && !required ? usage.localIds : usage.localIds | usage.globalIds;
  const int rank = std::popcount(asked);
  Coordinates nearSize{1, 1, 1};
  for (size_t axis = 0; axis < 3; ++axis) {
    size_[axis] = required            ? (*required)[axis]
                  : !has(asked, axis) ? 1
                  : rank == 1         ? usage.longestRow
                  : rank == 2         ? 16
                                      : 8;
    if (has(asked, axis)) nearSize[axis] = std::min<int64_t>(size_[axis], rank == 1 ? 4 : 2);
    if (has(usage.globalIds | usage.groupIds, axis)) groups_[axis] = sampleGroups;
  }
  for (int64_t index = 0; index < nearSize[0] * nearSize[1] * nearSize[2]; ++index)
    lanes_.push_back(
        {{index % nearSize[0], index / nearSize[0] % nearSize[1], index / nearSize[0] / nearSize[1]}});
  near_ = all();
  // Reductions pair the first work-item with those at powers of two, and halos and warps end just before.
  for (size_t axis = 0; axis < 3; ++axis) {
    if (!has(asked, axis) || nearSize[axis] == size_[axis]) continue;
    for (int64_t at = nearSize[axis]; at < 2 * size_[axis] - 2 && lanes_.size() < mostLanes - 4; at *= 2) {
      if (at > nearSize[axis] && at < size_[axis]) lanes_.emplace_back().local.at(axis) = at - 1;
      lanes_.emplace_back().local.at(axis) = std::min(at, size_[axis] - 1);
    }
  }
  // A stencil may leave out the edge of the group.
  for (const Coordinates& inner : std::to_array<Coordinates>({{2, 1}, {2, 2}, {3, 2}, {4, 4}, {5, 4}})) {
    if (asked == 3 && inner[0] < size_[0] && inner[1] < size_[1] && lanes_.size() < mostLanes - 3)
      lanes_.push_back({inner});
  }
  group_ = all();
  if (required) near_ = group_;
  for (size_t axis = 0; axis < 3; ++axis) {
    if (groups_[axis] > 1) lanes_.emplace_back().group.at(axis) = 1;
  }
}

template <typename Number>
ValuePtr Launch::perLane(Grade grade, bool isId, Number number) const {
  const auto value = std::make_shared<Value>();
  value->grade = grade;
  value->hasId = isId;
  for (size_t lane = 0; lane < mostLanes; ++lane)
    value->identities[lane] = value->numbers[lane] = number(lanes_[lane < lanes_.size() ? lane : 0]);
  return value;
}

void Launch::start(int64_t group, int64_t argument) {
  argument_ = argument;
  for (WorkItem& lane : lanes_) {
    for (size_t axis = 0; axis < 3; ++axis) lane.group[axis] += groups_[axis] > 1 ? group : 0;
  }
  groupIdentity_ = perLane(Grade::Launch, false, [](const WorkItem& item) {
    return item.group[0] + sampleGroups * (item.group[1] + sampleGroups * item.group[2]);
  });
  laneIdentity_ =
      perLane(Grade::Launch, false, [this](const WorkItem& item) { return &item - lanes_.data(); });
}

Mask Launch::beyond(Mask lanes) const {
  Mask found = 0;
  for (size_t lacking = 0; lacking < lanes_.size(); ++lacking) {
    for (size_t lane = 0; has(lanes & group_, lacking) && lane < lanes_.size(); ++lane) {
      if (std::ranges::equal(lanes_[lane].local, lanes_[lacking].local, std::greater_equal()))
        found |= 1U << lane;
    }
  }
  return found;
}

std::string Launch::localIdOf(size_t lane) const {
  const Coordinates& id = lanes_[lane].local;
  if (size_[2] > 1) return fmt::format("({}, {}, {})", id[0], id[1], id[2]);
  return size_[1] > 1 ? fmt::format("({}, {})", id[0], id[1]) : std::to_string(id[0]);
}

ValuePtr Launch::argument(size_t index, const Variable& parameter) const {
  if (parameter.target != nullptr) return addressOf(*parameter.target);
  const std::shared_ptr<Value> value = opaque(mix(index, largeArgument), {});
  value->arguments = 1U << (index % 32);
  if (parameter.type.kind == TypeKind::Integer && parameter.type.width == 1 && parameter.type.bytes > 1) {
    value->numbers.fill(argument_);
    value->known = allLanes;
  }
  return value;
}

ValuePtr Launch::query(std::string_view name, std::span<const ValuePtr> arguments) const {
  if (!name.starts_with("get_")) return nullptr;
  const bool isPlain =
      arguments.empty() || (arguments[0]->grade == Grade::Exact && arguments[0]->differingIn(allLanes) == 0);
  const auto axis =
      static_cast<size_t>(arguments.empty() ? 0 : std::clamp<int64_t>(arguments[0]->numbers[0], 0, 2));
  const auto globalId = [this](const WorkItem& item, size_t at) {
    return item.group.at(at) * size_.at(at) + item.local.at(at);
  };
  const auto row = [this](const WorkItem& item) { return item.local[1] + size_[1] * item.local[2]; };
  const int64_t subGroupSize = std::min(size_[0], sampleSubGroupSize);
  const int64_t subGroupsInRow = (size_[0] + subGroupSize - 1) / subGroupSize;
  const auto everywhere = [&](Grade grade, int64_t number) {
    return perLane(grade, false, [=](const WorkItem&) { return number; });
  };

  ValuePtr value;
  if (name == "get_local_id")
    value = perLane(Grade::Exact, true, [&](const WorkItem& item) { return item.local.at(axis); });
  if (name == "get_group_id")
    value = perLane(Grade::Launch, true, [&](const WorkItem& item) { return item.group.at(axis); });
  if (name == "get_global_id")
    value = perLane(Grade::Launch, true, [&](const WorkItem& item) { return globalId(item, axis); });
  if (name == "get_local_linear_id")
    value = perLane(Grade::Exact, true,
                    [&](const WorkItem& item) { return item.local[0] + size_[0] * row(item); });
  if (name == "get_global_linear_id") {
    value = perLane(Grade::Launch, true, [&](const WorkItem& item) {
      return globalId(item, 0) +
             size_[0] * groups_[0] * (globalId(item, 1) + size_[1] * groups_[1] * globalId(item, 2));
    });
  }
  if (name == "get_local_size" || name == "get_enqueued_local_size")
    value = everywhere(Grade::Exact, size_.at(axis));
  if (name == "get_num_groups") value = everywhere(Grade::Launch, groups_.at(axis));
  if (name == "get_global_size")
    value = binary(Operator::Multiply, everywhere(Grade::Launch, groups_.at(axis)), constant(size_.at(axis)),
                   {.kind = TypeKind::Integer, .bytes = 8});
  if (name == "get_global_offset") value = everywhere(Grade::Launch, 0);
  if (name == "get_sub_group_size" || name == "get_max_sub_group_size")
    value = everywhere(Grade::Launch, subGroupSize);
  if (name == "get_num_sub_groups") value = everywhere(Grade::Launch, subGroupsInRow * size_[1] * size_[2]);
  if (name == "get_sub_group_local_id")
    value = perLane(Grade::Exact, true, [&](const WorkItem& item) { return item.local[0] % subGroupSize; });
  if (name == "get_sub_group_id") {
    value = perLane(Grade::Exact, true, [&](const WorkItem& item) {
      return item.local[0] / subGroupSize + subGroupsInRow * row(item);
    });
  }
  if (!value || (isPlain && name != "get_sub_group_id")) return value;
  // A group may be a single sub-group, and an unknown dimension may be any.
  const auto unsure = isPlain ? std::make_shared<Value>(*value)
                              : opaque(0, {value->hasId ? laneIdentity_ : value, arguments[0]});
  unsure->hasId = value->hasId;
  unsure->isVague = true;
  return unsure;
}

}  // namespace oclsp::analysis::lints
