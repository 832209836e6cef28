#include "lsp/analysis/helper/lints/values.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace oclsp::analysis::lints {
namespace {

/// These lie in one work-group, and differ in the first two dimensions.
constexpr Mask firstLanes = 0xF;
constexpr Type addressType{.kind = TypeKind::Integer, .bytes = 8};

void inherit(Value& value, const Value& input) {
  value.grade = std::max(value.grade, input.grade);
  value.arguments |= input.arguments;
  value.hasId = value.hasId || input.hasId;
  value.isVague = value.isVague || input.isVague;
  value.isExclusive = value.isExclusive || input.isExclusive;
  value.isFromAtomic = value.isFromAtomic || input.isFromAtomic;
  value.isBinned = value.isBinned || input.isBinned;
  if (input.unset != nullptr) std::tie(value.unset, value.unsetAt) = std::pair(input.unset, input.unsetAt);
}

int64_t wrap(uint64_t number, const Type& type) {
  if (type.bytes == 0 || type.bytes >= 8) return static_cast<int64_t>(number);
  const unsigned spare = 64 - 8 * type.bytes;
  return type.isSigned ? static_cast<int64_t>(number << spare) >> spare
                       : static_cast<int64_t>(number << spare >> spare);
}

uint64_t compute(Operator op, int64_t left, int64_t right, const Type& type) {
  const auto a = static_cast<uint64_t>(left);
  const auto b = static_cast<uint64_t>(right);
  const bool isLess = type.isSigned ? left < right : a < b;
  const uint64_t shift = b % (type.bytes == 8 ? 64 : 32);
  const bool dividesSigned = type.isSigned && right != -1;
  switch (op) {
    case Operator::Add:
      return a + b;
    case Operator::Subtract:
      return a - b;
    case Operator::Multiply:
      return a * b;
    case Operator::Divide:
      return b == 0 ? 0 : dividesSigned ? left / right : a / b;
    case Operator::Remainder:
      return b == 0 ? 0 : dividesSigned ? left % right : a % b;
    case Operator::ShiftLeft:
      return a << shift;
    case Operator::ShiftRight:
      return type.isSigned ? left >> shift : a >> shift;
    case Operator::BitAnd:
      return a & b;
    case Operator::BitOr:
      return a | b;
    case Operator::BitXor:
      return a ^ b;
    case Operator::Minimum:
      return isLess ? a : b;
    case Operator::Maximum:
      return isLess ? b : a;
    case Operator::Less:
      return isLess ? 1 : 0;
    case Operator::Greater:
      return !isLess && a != b ? 1 : 0;
    case Operator::AtMost:
      return isLess || a == b ? 1 : 0;
    case Operator::AtLeast:
      return isLess ? 0 : 1;
    case Operator::Equal:
      return a == b ? 1 : 0;
    case Operator::Unequal:
      return a != b ? 1 : 0;
    case Operator::And:
      return a != 0 && b != 0 ? 1 : 0;
    default:
      return a != 0 || b != 0 ? 1 : 0;
  }
}

/// The lanes in which one operand alone decides `&&` or `||`.
Mask decidedBy(Operator op, const Value& operand) {
  return op == Operator::And ? operand.whereFalse() : op == Operator::Or ? operand.whereTrue() : 0;
}

void identify(Value& value, Operator op, const Value& left, const Value& right, const Type& type) {
  const bool keepsSums =
      op <= Operator::Multiply || (op == Operator::ShiftLeft && right.grade == Grade::Exact);
  const Mask decided = op < Operator::And ? 0
                                          : (left.whereFixed() & decidedBy(op, left)) |
                                                (right.whereFixed() & decidedBy(op, right));
  // A bound that is rounded to whole tiles parts no two work-items of one tile.
  const bool isRounded = (op == Operator::Less || op == Operator::AtLeast) && right.multiple > 1 &&
                         right.differingIn(firstLanes) == 0;
  const uint64_t tag = mix(static_cast<uint64_t>(op), 0);
  for (size_t lane = 0; lane < mostLanes; ++lane) {
    const uint64_t a = left.identities[lane];
    const uint64_t b = right.identities[lane];
    uint64_t& identity = value.identities[lane];
    if (value.grade != Grade::Sampled || has(decided, lane)) {
      identity = value.numbers[lane];
    } else if (keepsSums) {
      identity = compute(op, static_cast<int64_t>(a), static_cast<int64_t>(b), type);
    } else {
      identity = isRounded          ? mix(tag + a / right.multiple, b)
                 : isComparison(op) ? mix(tag, a - b)
                                    : mix(tag + a, b);
    }
  }
}

uint64_t multipleOf(const Value& value) {
  const bool isConstant = value.grade == Grade::Exact && value.differingIn(allLanes) == 0;
  return isConstant ? static_cast<uint32_t>(std::abs(static_cast<int32_t>(value.numbers[0] % (1 << 30))))
                    : value.multiple;
}

uint64_t multipleOf(Operator op, const Value& left, const Value& right) {
  const uint64_t a = multipleOf(left);
  const uint64_t b = multipleOf(right);
  if (op == Operator::Add || op == Operator::Subtract) return std::gcd(a, b);
  if (op == Operator::Multiply) return a * b;
  return op == Operator::BitAnd ? std::max(a & -a, b & -b) : 1;
}

ValuePtr ofIntegers(Operator op, const Value& left, const Value& right, const Type& type) {
  const auto value = std::make_shared<Value>();
  inherit(*value, left);
  inherit(*value, right);
  value->known = (left.known & right.known) | decidedBy(op, left) | decidedBy(op, right);
  for (size_t lane = 0; lane < mostLanes; ++lane)
    value->numbers[lane] = wrap(compute(op, left.numbers[lane], right.numbers[lane], type), type);
  // A bound on the global id falls inside some work-group, though not inside that of the sample.
  if (isComparison(op) && value->grade == Grade::Launch) value->grade = Grade::Sampled;
  identify(*value, op, left, right, type);
  if (const uint64_t multiple = value->grade != Grade::Exact ? multipleOf(op, left, right) : 1;
      multiple > 1 && multiple <= UINT16_MAX)
    value->multiple = multiple;
  // The sample's arguments are too large to shift by.
  if ((op == Operator::ShiftLeft || op == Operator::ShiftRight) && right.grade == Grade::Sampled &&
      right.numbers[0] >= 32)
    value->known = 0;
  // Integers are often set a few bits at a time, which reads the others.
  if (op >= Operator::ShiftLeft && op != Operator::Minimum && op != Operator::Maximum) value->unset = nullptr;

  const bool coarsens = op == Operator::Divide || op == Operator::ShiftRight || op == Operator::BitAnd;
  value->isBinned = value->isBinned || coarsens || op == Operator::Remainder;
  // `get_global_id(0) / 64` may be the number of the work-group.
  if (coarsens && value->grade != Grade::Exact && value->known == allLanes &&
      value->numbers[0] == value->numbers[1] && left.differingIn(3) != 0)
    value->isVague = true;
  return value;
}

std::shared_ptr<Value> vague(std::shared_ptr<Value> value) {
  value->isVague = true;
  return value;
}

ValuePtr ofAddresses(Operator op, const ValuePtr& left, const ValuePtr& right) {
  const bool isOffset = op == Operator::Add || op == Operator::Subtract;
  if (isComparison(op) && left->memory != right->memory) return opaque(static_cast<uint64_t>(op), {});
  if (!isOffset && !isComparison(op)) return vague(opaque(static_cast<uint64_t>(op), {left, right}));
  auto value = std::const_pointer_cast<Value>(ofIntegers(op, *left, *right, addressType));
  if (isOffset && (left->memory == nullptr || right->memory == nullptr))
    value->memory = left->memory != nullptr ? left->memory : right->memory;
  return value;
}

Type elementTypeOf(Type type) {
  type.width = 1;
  type.bytes = type.elementBytes;
  return type;
}

}  // namespace

Mask Value::whereTrue() const {
  Mask lanes = 0;
  for (size_t lane = 0; lane < mostLanes; ++lane) lanes |= numbers[lane] != 0 ? 1U << lane : 0;
  return lanes & known;
}

Mask Value::whereFixed() const {
  Mask lanes = 0;
  for (size_t lane = 0; lane < mostLanes; ++lane)
    lanes |= identities[lane] == static_cast<uint64_t>(numbers[lane]) ? 1U << lane : 0;
  return grade == Grade::Launch ? 0 : lanes & known;
}

Mask Value::differingIn(Mask lanes) const {
  const size_t first = std::countr_zero(lanes);
  for (size_t lane = first + 1; lane < mostLanes; ++lane) {
    if (has(lanes, lane) && identities[lane] != identities[first]) return (1U << first) | (1U << lane);
  }
  return 0;
}

uint64_t mix(uint64_t left, uint64_t right) {
  // Any large odd factors would do. The shifts keep the result from being a sum of its inputs.
  uint64_t bits = (left + 0x9E3779B97F4A7C15) * 0xD1342543DE82EF95;
  bits = ((bits ^ (bits >> 29U)) + right) * 0xAF251AF3B0F025B5;
  return bits ^ (bits >> 32U);
}

ValuePtr constant(int64_t number) {
  const auto value = std::make_shared<Value>();
  value->numbers.fill(number);
  value->identities.fill(number);
  return value;
}

ValuePtr addressOf(const Variable& memory) {
  const auto value = std::make_shared<Value>();
  value->memory = &memory;
  return value;
}

std::shared_ptr<Value> opaque(uint64_t tag, std::span<const ValuePtr> inputs) {
  auto value = std::make_shared<Value>();
  value->known = 0;
  value->grade = Grade::Sampled;
  value->identities.fill(mix(tag, 0));
  for (const ValuePtr& input : inputs) {
    inherit(*value, *input);
    for (size_t lane = 0; lane < mostLanes; ++lane)
      value->identities[lane] = mix(value->identities[lane], input->identities[lane]);
  }
  return value;
}

std::shared_ptr<Value> opaque(uint64_t tag, std::initializer_list<ValuePtr> inputs) {
  return opaque(tag, std::span(inputs.begin(), inputs.size()));
}

ValuePtr vectorOf(std::vector<ValuePtr> parts) {
  const std::shared_ptr<Value> value = vague(opaque(0, parts));
  value->parts = std::move(parts);
  return value;
}

ValuePtr elementOf(const ValuePtr& vector, size_t index) {
  return index < vector->parts.size() ? vector->parts[index] : opaque(index, {vector});
}

ValuePtr binary(Operator op, const ValuePtr& left, const ValuePtr& right, const Type& type) {
  if (type.width > 1 && op < Operator::And && !(left->parts.empty() && right->parts.empty())) {
    std::vector<ValuePtr> parts;
    for (size_t index = 0; index < type.width; ++index) {
      const ValuePtr part = binary(op, elementOf(left, index), elementOf(right, index), elementTypeOf(type));
      // In a vector, true is -1.
      parts.push_back(isComparison(op) ? binary(Operator::Subtract, constant(0), part, addressType) : part);
    }
    return vectorOf(std::move(parts));
  }
  if (left->memory != nullptr || right->memory != nullptr) return ofAddresses(op, left, right);
  const bool isInteger = type.width == 1 && (type.isWhole() || type.isAddress());
  const std::shared_ptr<Value> value =
      isInteger ? std::const_pointer_cast<Value>(ofIntegers(op, *left, *right, type))
                : opaque(static_cast<uint64_t>(op), {left, right});
  if ((op == Operator::Equal || op == Operator::Unequal) && isInteger && value->hasId &&
      value->known != allLanes)
    value->isExclusive = true;
  // Doing these twice is not the same as doing them once. A comparison may guard an update.
  const bool testsRight = isComparison(op) && right->origin != 0 && left->differingIn(allLanes) != 0;
  if (isArithmetic(op) || op == Operator::BitXor || isComparison(op))
    value->origin = left->origin != 0 && !testsRight ? left->origin : right->origin;
  return value;
}

ValuePtr advance(const ValuePtr& address, const ValuePtr& index, int64_t elementBytes) {
  return ofAddresses(Operator::Add, address,
                     ofIntegers(Operator::Multiply, *index, *constant(elementBytes), addressType));
}

ValuePtr convert(const ValuePtr& value, const Type& from, const Type& to) {
  if (to.kind == TypeKind::Boolean) return truthOf(value);
  if (to.isWhole() && to.width > 1 && (from.width == 1 || !value->parts.empty())) {
    std::vector<ValuePtr> parts;
    parts.reserve(to.width);
    for (size_t index = 0; index < to.width; ++index) {
      parts.push_back(from.width == 1
                          ? convert(value, from, elementTypeOf(to))
                          : convert(elementOf(value, index), elementTypeOf(from), elementTypeOf(to)));
    }
    return vectorOf(std::move(parts));
  }
  if (to.isAddress() || from.isAddress()) return value;
  if (!from.isWhole() || !to.isWhole() || to.width > 1) {
    const std::shared_ptr<Value> converted = opaque(to.bytes, {value});
    converted->origin = value->origin;
    converted->isBinned = converted->isBinned || to.isWhole();
    return converted;
  }
  if (std::ranges::all_of(value->numbers, [&](int64_t number) { return wrap(number, to) == number; }))
    return value;
  const auto converted = std::make_shared<Value>(*value);
  for (size_t lane = 0; lane < mostLanes; ++lane) {
    converted->numbers[lane] = wrap(value->numbers[lane], to);
    if (value->grade != Grade::Sampled) converted->identities[lane] = converted->numbers[lane];
  }
  return converted;
}

ValuePtr truthOf(const ValuePtr& value) {
  const auto isBit = [](int64_t number) { return number == 0 || number == 1; };
  if (value->memory != nullptr) return opaque(0, {});
  if (value->grade != Grade::Launch && std::ranges::all_of(value->numbers, isBit)) return value;
  return ofIntegers(Operator::Unequal, *value, *constant(0), addressType);
}

ValuePtr join(const ValuePtr& first, const ValuePtr& second, const Meeting& meeting) {
  if (first == second || !first || !second) return first ? first : second;
  if (!first->parts.empty() && first->parts.size() == second->parts.size()) {
    std::vector<ValuePtr> parts;
    parts.reserve(first->parts.size());
    for (size_t index = 0; index < first->parts.size(); ++index)
      parts.push_back(join(first->parts[index], second->parts[index], meeting));
    return vectorOf(std::move(parts));
  }
  if (first->identities == second->identities && first->memory == second->memory) return first;
  const auto value = std::make_shared<Value>();
  const std::array<const Value*, 2> ways{first.get(), second.get()};
  inherit(*value, *first);
  inherit(*value, *second);
  if (meeting.selector) inherit(*value, *meeting.selector);
  value->known = 0;
  value->unset = nullptr;
  for (size_t lane = 0; lane < mostLanes; ++lane) {
    const bool isOpen = meeting.selector && has(meeting.possible[0] & meeting.possible[1], lane);
    const std::array<Mask, 2>& taken = isOpen ? meeting.active : meeting.possible;
    const bool takesOne = has(taken[0] ^ taken[1], lane);
    const Value& way = *ways.at(takesOne ? (has(taken[0], lane) ? 0 : 1) : meeting.likelier.value_or(1));
    value->numbers[lane] = way.numbers[lane];
    if (takesOne || !isOpen || meeting.likelier) value->known |= way.known & (1U << lane);
    const uint64_t a = first->identities[lane];
    const uint64_t b = second->identities[lane];
    value->identities[lane] =
        isOpen && a != b ? mix(mix(meeting.selector->identities[lane], a), b) : way.identities[lane];
  }
  if (first->memory == second->memory) value->memory = first->memory;
  return value;
}

ValuePtr choose(const ValuePtr& condition, const ValuePtr& first, const ValuePtr& second) {
  const std::array ways{allLanes & ~condition->whereFalse(), allLanes & ~condition->whereTrue()};
  if (condition->grade != Grade::Exact) return join(first, second, {{allLanes, allLanes}, ways, condition});
  return ways[1] == 0 ? first : ways[0] == 0 ? second : join(first, second, {ways, ways});
}

}  // namespace oclsp::analysis::lints
