#include "driver/record/objects.hpp"

#include <utility>

#include "base/os/injected.hpp"

namespace oclsp::layer {
namespace {

struct KnownObject {
  /// Those that the host holds.
  size_t references = 1;
  ObjectFacts facts;
};

std::mutex stateMutex;

/// Never destroyed, since the host may make calls while it exits. A released object stays until the driver
/// uses its address again.
std::map<Handle, KnownObject>& knownObjects() {
  static auto* const known = new std::map<Handle, KnownObject>();
  return *known;
}

}  // namespace

std::unique_lock<std::mutex> lockState() {
  [[maybe_unused]] static const bool guarded =
      injected::aroundFork([] { stateMutex.lock(); }, [] { stateMutex.unlock(); });
  return std::unique_lock(stateMutex);
}

namespace objects {

void add(Handle handle, ObjectFacts facts) {
  const auto lock = lockState();
  knownObjects()[handle] = {1, std::move(facts)};
}

void adopt(Handle handle) {
  const auto lock = lockState();
  knownObjects().try_emplace(handle);
}

void retain(Handle handle) {
  const auto lock = lockState();
  ++knownObjects()[handle].references;
}

void release(Handle handle) {
  const auto lock = lockState();
  const auto found = knownObjects().find(handle);
  if (found != knownObjects().end() && found->second.references > 0) --found->second.references;
}

Liveness livenessOf(Handle handle) {
  if (handle.address == nullptr) return Liveness::Null;
  const auto lock = lockState();
  const auto found = knownObjects().find(handle);
  if (found == knownObjects().end()) return Liveness::Unknown;
  return found->second.references > 0 ? Liveness::Alive : Liveness::Released;
}

ObjectFacts factsOf(Handle handle) {
  ObjectFacts copy;
  update(handle, [&](const ObjectFacts& facts) { copy = facts; });
  return copy;
}

void update(Handle handle, const std::function<void(ObjectFacts&)>& change) {
  const auto lock = lockState();
  if (const auto found = knownObjects().find(handle); found != knownObjects().end())
    change(found->second.facts);
}

}  // namespace objects
}  // namespace oclsp::layer
