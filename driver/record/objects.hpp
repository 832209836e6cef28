// What the layer remembers of the host's objects, so that it can tell a bad handle without touching it.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <type_traits>

#include <CL/cl.h>

#include "driver/record/calls.hpp"

namespace oclsp::layer {

/// Tells a fault from the others of its process. Zero is none.
using FaultId = uint64_t;

enum class ObjectKind { Platform, Device, Context, Queue, Memory, Sampler, Program, Kernel, Event, None };

template <typename T>
constexpr ObjectKind kindOf = std::is_same_v<T, cl_platform_id>     ? ObjectKind::Platform
                              : std::is_same_v<T, cl_device_id>     ? ObjectKind::Device
                              : std::is_same_v<T, cl_context>       ? ObjectKind::Context
                              : std::is_same_v<T, cl_command_queue> ? ObjectKind::Queue
                              : std::is_same_v<T, cl_mem>           ? ObjectKind::Memory
                              : std::is_same_v<T, cl_sampler>       ? ObjectKind::Sampler
                              : std::is_same_v<T, cl_program>       ? ObjectKind::Program
                              : std::is_same_v<T, cl_kernel>        ? ObjectKind::Kernel
                              : std::is_same_v<T, cl_event>         ? ObjectKind::Event
                                                                    : ObjectKind::None;

struct Handle {
  ObjectKind kind = ObjectKind::None;
  void* address = nullptr;

  auto operator<=>(const Handle&) const = default;
};

template <typename T>
Handle handleOf(T object) {
  return {kindOf<T>, object};
}

/// An extension may make objects that the layer does not see, and a driver keeps a released one for as long
/// as others need it. So neither `Unknown` nor `Released` proves a mistake.
enum class Liveness { Null, Unknown, Released, Alive };

struct SetArgument {
  GivenArgument argument;
  cl_mem buffer = nullptr;
  /// Why the host's last attempt to set it failed.
  FaultId refusal = 0;
};

struct ObjectFacts {
  /// Of a kernel.
  std::string name;
  cl_program program = nullptr;
  std::map<cl_uint, SetArgument> arguments;
  /// Of a program: whether a build has ever returned success, and why its last build failed.
  size_t sourceHash = 0;
  bool wasBuilt = false;
  FaultId buildFault = 0;
  /// It has only been compiled.
  bool awaitsLink = false;
};

/// Guards all that the layer remembers.
[[nodiscard]] std::unique_lock<std::mutex> lockState();

namespace objects {

void add(Handle handle, ObjectFacts facts = {});
/// Takes note of one that the host has used with success, unless it is known.
void adopt(Handle handle);
void retain(Handle handle);
void release(Handle handle);

Liveness livenessOf(Handle handle);
template <typename T>
bool isAlive(T object) {
  return livenessOf(handleOf(object)) == Liveness::Alive;
}

/// Empty for an unknown object.
ObjectFacts factsOf(Handle handle);
/// `change` runs under the lock, and not at all for an unknown object.
void update(Handle handle, const std::function<void(ObjectFacts&)>& change);

}  // namespace objects
}  // namespace oclsp::layer
