#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

#include "lsp/analysis/helper/lints/kernel_run.hpp"

namespace oclsp::analysis::lints {
namespace {

constexpr Type truthType{.kind = TypeKind::Integer, .bytes = 4};

/// The same in all lanes, whatever the launch.
std::optional<int64_t> fixedNumberOf(const Value& value) {
  return value.grade == Grade::Exact && value.differingIn(allLanes) == 0 ? std::optional(value.numbers[0])
                                                                         : std::nullopt;
}

/// As `binary`, but an address steps by its elements.
ValuePtr applyOperator(Operator op, const ValuePtr& left, const Type& leftType, const ValuePtr& right,
                       const Type& rightType) {
  if ((op != Operator::Add && op != Operator::Subtract) || !(leftType.isAddress() || rightType.isAddress()))
    return binary(op, left, leftType.width > rightType.width ? convert(right, rightType, leftType) : right,
                  leftType);
  if (!leftType.isAddress()) return advance(right, left, rightType.elementBytes);
  const int64_t step = leftType.elementBytes;
  if (!rightType.isAddress()) return advance(left, right, op == Operator::Add ? step : -step);
  return binary(Operator::Divide, binary(op, left, right, leftType), constant(step), leftType);
}

}  // namespace

ValuePtr KernelRun::evaluate(const Node& node) {
  ++depth_;
  spend(1);
  ValuePtr value = compute(node);
  --depth_;
  return value;
}

std::vector<ValuePtr> KernelRun::evaluateAll(const Node& node) {
  std::vector<ValuePtr> values;
  values.reserve(node.children.size());
  for (const Node& child : node.children) values.push_back(evaluate(child));
  return values;
}

ValuePtr KernelRun::compute(const Node& node) {
  switch (node.kind) {
    case NodeKind::Integer:
      return constant(node.number);
    case NodeKind::Variable:
      if (node.variable->space == Space::Private && node.type.kind != TypeKind::Array &&
          cellOf(*node.variable))
        return cellOf(*node.variable);
      [[fallthrough]];
    case NodeKind::Dereference:
    case NodeKind::Index:
    case NodeKind::Member: {
      // To read an element that a macro names counts as reading the whole vector.
      if (node.kind == NodeKind::Member && node.number < 0 && node.type.width == 1)
        return opaque(std::bit_cast<uintptr_t>(&node), evaluateAll(node));
      const ValuePtr address = locate(node);
      if (address) return node.type.kind == TypeKind::Array ? address : load(node, address, node.type);
      const std::vector<ValuePtr> values = evaluateAll(node);
      const bool isElement = node.kind == NodeKind::Member && node.type.bytes > 0;
      return isElement ? elementOf(values[0], node.number / node.type.bytes) : opaque(0, values);
    }
    case NodeKind::AddressOf: {
      const ValuePtr address = locate(node[0]);
      return address ? address : opaque(0, {evaluate(node[0])});
    }
    case NodeKind::Convert:
    case NodeKind::Cast:
      return convert(evaluate(node[0]), node[0].type, node.type);
    case NodeKind::Unary: {
      const ValuePtr value = evaluate(node[0]);
      if (node.op == Operator::Not) return binary(Operator::Equal, truthOf(value), constant(0), truthType);
      const ValuePtr from = convert(constant(node.op == Operator::Negate ? 0 : -1), truthType, node.type);
      return binary(Operator::Subtract, from, value, node.type);
    }
    case NodeKind::Binary:
      return evaluateBinary(node);
    case NodeKind::Comma:
      return evaluateAll(node).back();
    case NodeKind::Choice:
      if (node[0].type.width > 1) return opaque(0, evaluateAll(node));
      return evaluateChoice(node[0], truthOf(evaluate(node[0])), &node[1], &node[2]);
    case NodeKind::Assign:
    case NodeKind::PreStep:
    case NodeKind::PostStep:
      return assign(node);
    case NodeKind::Call: {
      std::vector<ValuePtr> arguments = evaluateAll(node);
      // OpenCL C has no recursion, though Clang lets it pass.
      if (std::ranges::count(calls_, node.number, &Node::number) > 0 || node.number == kernel_)
        throw CannotFollow();
      calls_.push_back(&node);
      ValuePtr result = call(tree_.functions[node.number], std::move(arguments));
      calls_.pop_back();
      return result;
    }
    case NodeKind::Builtin:
      return callBuiltin(node);
    case NodeKind::List:
      return evaluateList(node);
    case NodeKind::Block: {
      // The block of a statement expression gives the value of its last statement, which is not kept.
      execute(node);
      if (state_.possible == 0) throw CannotFollow();
      const std::shared_ptr<Value> value = opaque(steps_, {launch_.laneIdentity()});
      value->isVague = true;
      return value;
    }
    default:
      return opaque(std::bit_cast<uintptr_t>(&node), evaluateAll(node));
  }
}

ValuePtr KernelRun::evaluateBinary(const Node& node) {
  const ValuePtr left = evaluate(node[0]);
  if ((node.op != Operator::And && node.op != Operator::Or) || node.type.width > 1)
    return applyOperator(node.op, left, node[0].type, evaluate(node[1]), node[1].type);
  const ValuePtr first = truthOf(left);
  const bool isAnd = node.op == Operator::And;
  const ValuePtr second =
      evaluateChoice(node[0], first, isAnd ? &node[1] : nullptr, isAnd ? nullptr : &node[1]);
  return second ? binary(node.op, first, truthOf(second), truthType) : first;
}

/// One of the two may be null. The result is null if no lane evaluates the other.
ValuePtr KernelRun::evaluateChoice(const Node& site, const ValuePtr& condition, const Node* first,
                                   const Node* second) {
  std::array<ValuePtr, 2> values;
  const auto evaluateFirst = [&] { values[0] = first != nullptr ? evaluate(*first) : nullptr; };
  const auto evaluateSecond = [&] { values[1] = second != nullptr ? evaluate(*second) : nullptr; };
  if ((first != nullptr && first->hasEffects) || (second != nullptr && second->hasEffects)) {
    branch(site, condition, evaluateFirst, evaluateSecond);
  } else {
    evaluateFirst();
    evaluateSecond();
  }
  return values[0] && values[1] ? choose(condition, values[0], values[1]) : values[values[0] ? 0 : 1];
}

ValuePtr KernelRun::evaluateList(const Node& node) {
  std::vector<ValuePtr> values = evaluateAll(node);
  if (node.type.isWhole() && node.type.width > 1 && values.size() == node.type.width)
    return vectorOf(std::move(values));
  const std::shared_ptr<Value> value = opaque(0, values);
  value->isVague = value->differingIn(allLanes) != 0;
  return value;
}

ValuePtr KernelRun::assign(const Node& node) {
  const Node& place = node[0];
  const ValuePtr address = locate(place);
  if (!address) return opaque(0, evaluateAll(node));
  const bool isStep = node.kind != NodeKind::Assign;
  ValuePtr value = isStep ? constant(1) : evaluate(node[1]);
  ValuePtr old;
  if (node.op != Operator::None) {
    old = load(place, address, place.type);
    const Type& type = isStep ? truthType : node[1].type;
    value = type.isReal() && place.type.isWhole() ? opaque(0, {old, value})
                                                  : applyOperator(node.op, old, place.type, value, type);
  }
  store(node, address, place.type, value);
  return node.kind == NodeKind::PostStep ? old : value;
}

ValuePtr KernelRun::locate(const Node& node) {
  if (node.kind == NodeKind::Variable) return addressOf(*node.variable);
  if (node.kind == NodeKind::Dereference) return evaluate(node[0]);
  if (node.kind != NodeKind::Index && node.kind != NodeKind::Member) return nullptr;
  const ValuePtr base =
      node.kind == NodeKind::Index && node[0].type.isAddress() ? evaluate(node[0]) : locate(node[0]);
  if (!base) return nullptr;
  if (node.kind == NodeKind::Index) return advance(base, evaluate(node[1]), node.type.bytes);
  // Nothing overlaps an unknown part, so no race is claimed for it.
  return advance(base, node.number >= 0 ? constant(node.number) : opaque(std::bit_cast<uintptr_t>(&node), {}),
                 1);
}

ValuePtr KernelRun::load(const Node& site, const ValuePtr& address, const Type& type) {
  const Variable* memory = address->memory;
  if (memory != nullptr && memory->space != Space::Private) {
    ValuePtr value = log_.contentAt(address, type);
    logAccess({AccessKind::Read, &site, address, type.bytes});
    return value;
  }
  ValuePtr cell = memory != nullptr ? cellOf(*memory) : nullptr;
  if (!cell) {
    const std::shared_ptr<Value> value = opaque(steps_, {address});
    value->isVague = true;
    std::tie(value->unset, value->unsetAt) = std::pair(memory, &site);
    return value;
  }
  const std::optional<int64_t> offset = fixedNumberOf(*address);
  if (offset == 0 && type.bytes == memory->type.bytes && memory->type.kind != TypeKind::Array) return cell;
  const bool isElement =
      offset && type.bytes > 0 && type.bytes == memory->type.elementBytes && !cell->parts.empty();
  return isElement ? elementOf(cell, *offset / type.bytes) : opaque(0, {cell, address});
}

void KernelRun::store(const Node& site, const ValuePtr& address, const Type& type, const ValuePtr& value) {
  const Variable* memory = address->memory;
  hasLostWrite_ = hasLostWrite_ || memory == nullptr;
  if (memory == nullptr) return;
  if (memory->space != Space::Private)
    return logAccess({AccessKind::Write, &site, address, type.bytes, value});
  ValuePtr& cell = cellOf(*memory);
  // A condition may keep the first round from reading what only later ones have.
  const auto mayGuard = [](const Path& step) { return step.isGuess() && !step.isOfLoop; };
  if (!cell && value->unset == memory && !hasLostWrite_ && !anyOn(state_.path, mayGuard))
    report({.hazard = Hazard::UnsetSum,
            .site = value->unsetAt,
            .calls = calls_,
            .memory = memory,
            .key = std::bit_cast<uintptr_t>(memory)});
  const Type& whole = memory->type;
  const std::optional<int64_t> offset = fixedNumberOf(*address);
  if (offset == 0 && type.bytes == whole.bytes && whole.kind != TypeKind::Array) {
    cell = value;
    return;
  }
  const ValuePtr old = cell ? cell : opaque(steps_, {});
  if (whole.isWhole() && whole.width > 1 && type.bytes == whole.elementBytes && offset) {
    std::vector<ValuePtr> parts;
    parts.reserve(whole.width);
    for (int64_t index = 0; index < whole.width; ++index)
      parts.push_back(index * type.bytes == *offset ? value : elementOf(old, index));
    cell = vectorOf(std::move(parts));
    return;
  }
  const std::shared_ptr<Value> changed = opaque(0, {old, address, value});
  changed->isVague = changed->differingIn(allLanes) != 0;
  changed->unset = nullptr;
  cell = changed;
}

void KernelRun::logAccess(Access access) {
  const Space space = access.address->memory != nullptr ? access.address->memory->space : Space::Private;
  if (space != Space::Local && space != Space::Global) return;
  sharedAccesses_ += space == Space::Local ? 1 : 0;
  access.lanes = state_.active;
  access.path = state_.path;
  for (Race& race : log_.add(std::move(access), state_.ordering)) {
    race.finding.calls = calls_;
    if (race.finding.hazard == Hazard::MissingBarrier && !anchors_.empty() &&
        anchors_.back().accesses > race.earlier)
      race.finding.related = anchors_.back().statement;
    report(std::move(race.finding));
  }
}

}  // namespace oclsp::analysis::lints
