#pragma once

#include <algorithm>
#include <chrono>

namespace oclsp {

/// How long to wait before starting again a process that keeps failing.
class BackOff {
 public:
  struct Policy {
    /// Failures in a row that cost no pause.
    unsigned freeFailures = 0;
    std::chrono::milliseconds firstPause{};
    unsigned mostDoublings = 0;
  };

  explicit BackOff(Policy policy) : policy_(policy) {}

  /// Returns the pause that this failure earns, which may be zero.
  std::chrono::milliseconds failed() {
    if (++failures_ <= policy_.freeFailures) return {};
    return policy_.firstPause * (1U << std::min(failures_ - policy_.freeFailures - 1, policy_.mostDoublings));
  }

  void succeeded() { failures_ = 0; }

 private:
  Policy policy_;
  unsigned failures_ = 0;
};

/// The first failures are free, so that the edit after a crash is as quick as any.
inline constexpr BackOff::Policy workerRestarts{
    .freeFailures = 2, .firstPause = std::chrono::milliseconds(50), .mostDoublings = 6};

}  // namespace oclsp
