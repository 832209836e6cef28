// What a value is in each of a few work-items, and so whether it differs between them.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "lsp/analysis/helper/lints/tree.hpp"

namespace oclsp::analysis::lints {

/// A lane is one of the work-items that are followed side by side. A mask has a bit for each.
constexpr size_t mostLanes = 24;
using Mask = uint32_t;
constexpr Mask allLanes = (1U << mostLanes) - 1;

constexpr bool has(Mask mask, size_t lane) {
  return ((mask >> lane) & 1U) != 0;
}

/// What a value depends on.
enum class Grade : uint8_t {
  /// Constants, local ids and the local size.
  Exact,
  /// The work-group's place in the launch as well.
  Launch,
  /// Arguments or memory as well.
  Sampled,
};

struct Value;
using ValuePtr = std::shared_ptr<const Value>;

struct Value {
  /// What it is in the sample launch, in the `known` lanes. In the others, what it is if all unknowns are 0.
  std::array<int64_t, mostLanes> numbers{};
  /// Equal identities mean equal values, whatever the arguments and the memory hold. Below `Sampled` it is
  /// the number. Each unknown gets a random one, and sums and products of identities are those of their
  /// values, so `n + i - n` has the identity of `i`.
  std::array<uint64_t, mostLanes> identities{};
  Mask known = allLanes;
  Grade grade = Grade::Exact;
  /// A bit for each of the kernel's arguments that it depends on.
  uint32_t arguments = 0;
  /// It is a multiple of this, whatever the launch and the arguments are.
  uint32_t multiple = 1;
  /// It is made of a work-item's id, other than by reading memory there.
  bool hasId = false;
  /// It may be equal where its identities differ, as is one field of a struct in which another differs.
  bool isVague = false;
  /// As a condition, it may well pick one work-item alone.
  bool isExclusive = false;
  /// It is the result of an atomic, or made of one.
  bool isFromAtomic = false;
  /// Many inputs give the same value, as they do for a remainder.
  bool isBinned = false;
  /// If it is an address, then of what. The numbers count bytes from the start of that.
  const Variable* memory = nullptr;
  /// Stands for the place in memory that it was read from, through any arithmetic since.
  uint64_t origin = 0;
  /// Set if it is computed from a variable that had no value where `unsetAt` read it.
  const Variable* unset = nullptr;
  const Node* unsetAt = nullptr;
  /// The elements of a vector of integers, if they are known apart.
  std::vector<ValuePtr> parts;

  Mask whereTrue() const;
  Mask whereFalse() const { return known & ~whereTrue(); }
  /// The lanes in which it is the same in every launch.
  Mask whereFixed() const;
  /// The first of `lanes` and another whose identity differs from that one's, or no lanes.
  Mask differingIn(Mask lanes) const;
};

uint64_t mix(uint64_t left, uint64_t right);

ValuePtr constant(int64_t number);
ValuePtr addressOf(const Variable& memory);
/// Some function of the inputs, which `tag` stands for. It can be changed further before it is shared.
std::shared_ptr<Value> opaque(uint64_t tag, std::span<const ValuePtr> inputs);
std::shared_ptr<Value> opaque(uint64_t tag, std::initializer_list<ValuePtr> inputs);
ValuePtr vectorOf(std::vector<ValuePtr> parts);
ValuePtr elementOf(const ValuePtr& vector, size_t index);

/// `type` is that of the operands.
ValuePtr binary(Operator op, const ValuePtr& left, const ValuePtr& right, const Type& type);
/// An address that is `index` elements further on.
ValuePtr advance(const ValuePtr& address, const ValuePtr& index, int64_t elementBytes);
ValuePtr convert(const ValuePtr& value, const Type& from, const Type& to);
/// 1 or 0, as a condition takes it.
ValuePtr truthOf(const ValuePtr& value);

/// How the lanes came to be on one of two ways that now meet.
struct Meeting {
  /// The lanes that can have come each way, and those that do in the sample.
  std::array<Mask, 2> possible{};
  std::array<Mask, 2> active{};
  /// Stands for the conditions that parted them. Null if those were exact.
  ValuePtr selector;
  /// For a lane that is active on both: the way that the sample takes, if it can tell.
  std::optional<size_t> likelier;
};

/// The value that is `first` on the one way and `second` on the other.
ValuePtr join(const ValuePtr& first, const ValuePtr& second, const Meeting& meeting);
/// As the operator `?:`.
ValuePtr choose(const ValuePtr& condition, const ValuePtr& first, const ValuePtr& second);

}  // namespace oclsp::analysis::lints
