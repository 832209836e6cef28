// How a supervisor judges the time and memory of its child. No other folder includes it.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "base/os/supervisor.hpp"
#include "base/strings.hpp"

namespace oclsp {

class WorkLimits {
 public:
  /// How often to `check` during work.
  static constexpr int checkMilliseconds = 50;

  explicit WorkLimits(uint64_t memoryBytes) : memoryBytes_(memoryBytes) {}

  /// Takes what the child has sent: the milliseconds allowed for work that begins, or 0 when it ends.
  void note(int64_t allowed) {
    deadline_.reset();
    if (allowed == 0) return;
    lastCheck_ = Clock::now();
    deadline_ = lastCheck_ + std::chrono::milliseconds(allowed);
  }

  bool working() const { return deadline_.has_value(); }
  bool checkIsDue() const {
    return working() && Clock::now() - lastCheck_ >= std::chrono::milliseconds(checkMilliseconds / 2);
  }

  /// The end to report if a limit is passed. Time for which the child is stopped does not count.
  std::optional<SupervisedEnd> check(uint64_t residentBytes, bool childIsStopped) {
    // A longer gap between two checks means that the machine or these processes were suspended.
    constexpr std::chrono::milliseconds longestGap{500};
    if (!deadline_) return std::nullopt;
    const auto now = Clock::now();
    const auto gap = now - lastCheck_;
    lastCheck_ = now;
    if (gap > longestGap || childIsStopped) *deadline_ += gap;
    if (now > *deadline_) return SupervisedEnd{.timedOut = true, .cause = "did not answer in time"};
    if (residentBytes <= memoryBytes_) return std::nullopt;
    return SupervisedEnd{.crashed = true,
                         .cause = "used more than " + readableBytes(memoryBytes_) + " of memory"};
  }

 private:
  using Clock = std::chrono::steady_clock;

  uint64_t memoryBytes_;
  /// Set during work.
  std::optional<Clock::time_point> deadline_;
  Clock::time_point lastCheck_;
};

}  // namespace oclsp
