#include <algorithm>
#include <bit>

#include "base/strings.hpp"
#include "lsp/analysis/helper/lints/kernel_run.hpp"
#include "lsp/builtins/catalog.hpp"

namespace oclsp::analysis::lints {
namespace {

constexpr int64_t localFence = 1;
constexpr int64_t globalFence = 2;

/// Null unless it is one of the integer functions that indexes are made of.
ValuePtr ofIntegerFunction(const Node& call, const std::vector<ValuePtr>& values) {
  if (!call.type.isWhole() || values.empty()) return nullptr;
  const std::string& name = call.name;
  const auto apply = [&](Operator op, const ValuePtr& left, size_t right) {
    return binary(op, left, convert(values[right], call[right].type, call.type), call.type);
  };
  if ((name == "any" || name == "all") && !values[0]->parts.empty()) {
    ValuePtr result = constant(name == "all" ? 1 : 0);
    for (const ValuePtr& part : values[0]->parts)
      result = binary(name == "all" ? Operator::And : Operator::Or, result,
                      binary(Operator::Less, part, constant(0), call.type), call.type);
    return result;
  }
  if (values.size() == 1)
    return name.starts_with("convert_") && !contains(name, "_sat")
               ? convert(values[0], call[0].type, call.type)
               : nullptr;
  if (name == "min" || name == "max")
    return apply(name == "min" ? Operator::Minimum : Operator::Maximum, values[0], 1);
  if (name == "mul24") return apply(Operator::Multiply, values[0], 1);
  if (values.size() != 3) return nullptr;
  if (name == "mad24") return apply(Operator::Add, apply(Operator::Multiply, values[0], 1), 2);
  if (name == "clamp") return apply(Operator::Minimum, apply(Operator::Maximum, values[0], 1), 2);
  return name == "select" && call.type.width == 1 ? choose(truthOf(values[2]), values[1], values[0])
                                                  : nullptr;
}

}  // namespace

ValuePtr KernelRun::callBuiltin(const Node& node) {
  const std::vector<ValuePtr> arguments = evaluateAll(node);
  if (ValuePtr value = launch_.query(node.name, arguments)) return value;
  if (ValuePtr value = ofIntegerFunction(node, arguments)) return value;
  if (ValuePtr value = callCollective(node, arguments)) return value;
  if (ValuePtr value = callOnMemory(node, arguments)) return value;

  const std::shared_ptr<Value> result = opaque(std::hash<std::string>()(node.name), arguments);
  if (node.name.starts_with("read_image")) result->hasId = false;
  ValuePtr value = result;
  if (!node.name.starts_with("__builtin") && builtins::find(node.name) == nullptr) {
    // Another unit defines it, and it may do anything: ask for an id, or wait at a barrier.
    order(node, true, true);
    result->isVague = true;
    value = opaque(steps_, {result, launch_.laneIdentity()});
  }
  for (const ValuePtr& argument : arguments) {
    if (argument->memory != nullptr && argument->memory->space == Space::Private)
      store(node, argument, {}, value);
  }
  return value;
}

ValuePtr KernelRun::callCollective(const Node& node, const std::vector<ValuePtr>& arguments) {
  const std::string& name = node.name;
  const bool isOfSubGroup = contains(name, "sub_group_");
  if (!isOfSubGroup && !name.starts_with("work_group_") && !name.starts_with("async_work_group_") &&
      !isAmong(name, "barrier wait_group_events"))
    return nullptr;
  if (!isOfSubGroup) requireAll(node);
  const bool hasFlags =
      !isOfSubGroup && name.ends_with("barrier") && !arguments.empty() && arguments[0]->grade == Grade::Exact;
  const int64_t flags = hasFlags ? arguments[0]->numbers[0] : localFence | globalFence;
  // Code that uses sub-groups may know that the work-items which share memory are in one.
  if (!name.starts_with("async_")) order(node, (flags & localFence) != 0, (flags & globalFence) != 0);

  const bool isShared = !contains(name, "scan") && !contains(name, "shuffle") && !contains(name, "block") &&
                        !contains(name, "elect") && !contains(name, "clustered") && !contains(name, "rotate");
  const std::shared_ptr<Value> result =
      opaque(steps_, {isShared ? launch_.groupIdentity() : launch_.laneIdentity()});
  result->hasId = !isShared;
  if (!isOfSubGroup) return result;
  result->isVague = true;
  return opaque(0, {result, launch_.query("get_sub_group_id", {})});
}

ValuePtr KernelRun::callOnMemory(const Node& node, const std::vector<ValuePtr>& arguments) {
  const std::string& name = node.name;
  if ((name.starts_with("atomic_") || name.starts_with("atom_")) && !arguments.empty() &&
      node[0].type.isAddress()) {
    logAccess({AccessKind::Atomic, &node, arguments[0], node[0].type.elementBytes});
    const std::shared_ptr<Value> result = opaque(steps_, {launch_.laneIdentity()});
    result->isFromAtomic = result->isExclusive = true;
    // All work-items may well read the same value.
    result->isVague = !contains(name, "inc") && !contains(name, "dec") && !contains(name, "xchg");
    return result;
  }
  const bool loads = name.starts_with("vload") && arguments.size() == 2;
  if (!loads && (!name.starts_with("vstore") || arguments.size() != 3)) return nullptr;
  Type moved = loads ? node.type : node[0].type;
  moved.bytes = moved.width * node.children.back().type.elementBytes;
  const ValuePtr address = advance(arguments.back(), arguments[loads ? 0 : 1], moved.bytes);
  if (loads) return load(node, address, moved);
  store(node, address, moved, arguments[0]);
  return arguments[0];
}

void KernelRun::requireAll(const Node& node) {
  const std::optional<Divergence> cause = divergence();
  if (!cause || cause->witnesses == 0) return;
  report({.hazard = Hazard::DivergentBarrier,
          .site = &node,
          .calls = {calls_.begin() + static_cast<ptrdiff_t>(std::min(cause->depth, calls_.size())),
                    calls_.end()},
          .cause = cause->condition,
          .related = cause->jump,
          .witnesses = cause->witnesses,
          .key = std::bit_cast<uintptr_t>(cause->condition)});
}

void KernelRun::order(const Node& barrier, bool local, bool global) {
  ++sharedAccesses_;
  Ordering& ordering = state_.ordering;
  ordering = {local ? log_.size() : ordering.local, global ? log_.size() : ordering.global, log_.size(),
              &barrier};
}

}  // namespace oclsp::analysis::lints
