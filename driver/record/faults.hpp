// Writes each fault once, and keeps track of which failures only follow from an earlier one.
#pragma once

#include <functional>
#include <string>

#include "driver/record/objects.hpp"

namespace oclsp::layer {

/// Why a call has failed.
struct Cause {
  CallFault fault;
  /// The earlier fault that it follows from. Then it is not reported.
  FaultId follows = 0;
  /// The host has only asked whether the driver knows something.
  bool isProbe = false;
  /// What the host was after, if hosts often try for that in several ways. See `faults::recover`.
  std::string goal;
  /// Is given the id, to mark the objects that the failure has spoilt.
  std::function<void(FaultId)> blame;

  bool isKnown() const {
    return follows != 0 || isProbe || !fault.cause.empty() || fault.topic != FaultTopic::Other;
  }
};

inline Cause because(std::string clause, FaultTopic topic = FaultTopic::Other) {
  return {.fault = {.topic = topic, .cause = std::move(clause)}};
}

namespace faults {

/// Adds the call site, and writes the fault, or that it has happened again. Returns the id of the first
/// cause.
FaultId report(Cause cause);
/// The host has reached a goal, so the failed attempts at it were no mistakes.
void recover(const std::string& goal);

/// Writes a call that looks wrong, before it is made. Returns zero, and writes nothing, if an equal one has
/// been written.
FaultId suspect(CallFault fault);
void returned(FaultId suspect, bool succeeded);

/// The fault for which the host lacks an object of this kind, or zero. `None` stands for mapped memory.
FaultId lackOf(ObjectKind kind);
void setLackOf(ObjectKind kind, FaultId id);

/// Whether `key` is new, and among the first `most` of its `group`.
bool isNew(const std::string& group, const std::string& key, size_t most);

}  // namespace faults
}  // namespace oclsp::layer
