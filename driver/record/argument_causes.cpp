// Kernels' arguments. Drivers often cannot describe a parameter, so oclsp words these causes from the source.
#include <cstring>

#include "driver/record/causes.hpp"
#include "driver/record/queries.hpp"

namespace oclsp::layer {
namespace {

/// No system maps memory below this.
constexpr uintptr_t lowestAddress = 0x10000;

SetArgument argumentFrom(cl_uint index, size_t size, const void* value) {
  using enum ArgumentValue;
  const auto livenessAs = [](ObjectKind kind, void* address) { return objects::livenessOf({kind, address}); };
  if (value == nullptr) return {{index, Missing, size}};
  if (reinterpret_cast<uintptr_t>(value) < lowestAddress) return {{index, NoAddress, size}};
  if (livenessAs(ObjectKind::Memory, const_cast<void*>(value)) == Liveness::Alive)
    return {{index, BareBuffer, size}};
  void* handle = nullptr;
  if (size == sizeof handle) std::memcpy(static_cast<void*>(&handle), value, size);
  switch (livenessAs(ObjectKind::Memory, handle)) {
    case Liveness::Alive:
      return {{index, Buffer, size}, static_cast<cl_mem>(handle)};
    case Liveness::Released:
      return {{index, ReleasedBuffer, size}};
    case Liveness::Unknown:
      return {{index, livenessAs(ObjectKind::Sampler, handle) == Liveness::Alive ? Bytes : NoObject, size}};
    default:
      return {{index, Bytes, size}};
  }
}

cl_uint parameterCount(cl_kernel kernel) {
  return queryValue<cl_uint>(next->clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
}

}  // namespace

CallFault faultAbout(cl_kernel kernel, FaultTopic topic) {
  CallFault fault{.topic = topic};
  objects::update(handleOf(kernel), [&](const ObjectFacts& facts) {
    fault.kernel = facts.name;
    if (facts.program != nullptr) fault.program = reinterpret_cast<uintptr_t>(facts.program);
  });
  return fault;
}

GivenArgument described(cl_kernel kernel, GivenArgument argument) {
  const cl_uint index = argument.index;
  argument.name = queryText(next->clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_NAME);
  if (argument.name.empty()) return argument;
  argument.type = queryText(next->clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
  if (!argument.type.ends_with('*')) return argument;
  const auto space = queryValue<cl_kernel_arg_address_qualifier>(next->clGetKernelArgInfo, kernel, index,
                                                                 CL_KERNEL_ARG_ADDRESS_QUALIFIER);
  argument.type.insert(0, space == CL_KERNEL_ARG_ADDRESS_LOCAL      ? "local "
                          : space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? "constant "
                                                                    : "global ");
  return argument;
}

Cause whyNotSet(cl_int status, cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  Cause cause{faultAbout(kernel, FaultTopic::Argument)};
  if (const cl_uint count = parameterCount(kernel); index >= count) {
    cause.fault.cause = "the kernel '" + cause.fault.kernel + "' takes " + std::to_string(count) +
                        (count == 1 ? " argument" : " arguments") + ", so it has none with the index " +
                        std::to_string(index) + ". Indexes count from 0";
    cause.fault.arguments = {{index}};
    // A host that counts from 1 also leaves the first argument unset.
    index = 0;
  } else {
    cause.fault.arguments = {described(kernel, argumentFrom(index, size, value).argument)};
    const ArgumentValue given = cause.fault.arguments.front().value;
    const bool isNoBuffer = given == ArgumentValue::NoObject || given == ArgumentValue::Bytes;
    if (isNoBuffer && status == CL_INVALID_MEM_OBJECT) cause.follows = faults::lackOf(ObjectKind::Memory);
  }
  cause.blame = [kernel, index](FaultId id) {
    objects::update(handleOf(kernel), [&](ObjectFacts& facts) { facts.arguments[index].refusal = id; });
  };
  return cause;
}

Cause suspectArgument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  using enum ArgumentValue;
  const GivenArgument argument = argumentFrom(index, size, value).argument;
  if (argument.value == Missing || argument.value == Buffer || argument.value == Bytes) return {};
  Cause cause{faultAbout(kernel, FaultTopic::Argument)};
  cause.fault.arguments = {argument};
  cause.fault.isCertain = argument.value == BareBuffer || argument.value == NoAddress;
  return cause;
}

void afterArgument(cl_int, cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  const SetArgument set = argumentFrom(index, size, value);
  objects::update(handleOf(kernel), [&](ObjectFacts& facts) { facts.arguments[index] = set; });
}

void afterPointerArgument(cl_int, cl_kernel kernel, cl_uint index) {
  objects::update(handleOf(kernel), [&](ObjectFacts& facts) {
    facts.arguments[index] = {{index, ArgumentValue::Bytes, sizeof(void*)}};
  });
}

Cause unsetArguments(cl_kernel kernel) {
  ObjectFacts facts = objects::factsOf(handleOf(kernel));
  Cause cause{faultAbout(kernel, FaultTopic::Argument)};
  FaultId refusal = 0;
  for (cl_uint index = 0, count = parameterCount(kernel); index < count; ++index) {
    const SetArgument& set = facts.arguments[index];
    if (set.refusal != 0) refusal = set.refusal;
    if (set.refusal == 0 && set.argument.value == ArgumentValue::Unset)
      cause.fault.arguments.push_back(described(kernel, {index}));
  }
  // A host may well stop setting arguments once one is refused.
  if (refusal != 0) return {.follows = refusal};
  return cause.fault.arguments.empty() ? Cause() : cause;
}

Cause releasedArgument(cl_kernel kernel) {
  std::vector<std::pair<cl_uint, cl_mem>> buffers;
  objects::update(handleOf(kernel), [&](const ObjectFacts& facts) {
    for (const auto& [index, set] : facts.arguments) buffers.emplace_back(index, set.buffer);
  });
  for (const auto& [index, buffer] : buffers) {
    if (objects::livenessOf(handleOf(buffer)) != Liveness::Released) continue;
    Cause cause{faultAbout(kernel, FaultTopic::Argument)};
    cause.fault.arguments = {{index, ArgumentValue::ReleasedBuffer}};
    return cause;
  }
  return {};
}

}  // namespace oclsp::layer
