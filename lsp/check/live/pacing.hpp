// How long to wait before a build, going by what such builds have cost.
#pragma once

#include <algorithm>
#include <chrono>
#include <optional>

#include "base/event_loop.hpp"

namespace oclsp {

using Clock = std::chrono::steady_clock;

/// The delays of the live checks. Tests replace them, so as not to depend on time.
struct Pacing {
  /// Typing counts as paused after this long, and the whole compile begins.
  Milliseconds typingPause{300};
  /// The head start that the edited file gets on the files that depend on it.
  Milliseconds dependentDelay{100};
  /// If set, it replaces `BuildCost::patience`.
  std::optional<Milliseconds> patience;
};

class BuildCost {
 public:
  /// A lower time counts in full at once, since a slow build is often only a worker's start or a busy
  /// machine.
  void record(Clock::duration taken) {
    const auto measured = std::chrono::duration_cast<Milliseconds>(taken);
    typical_ = known_ ? std::min(measured, (3 * typical_ + measured) / 4) : measured;
    known_ = true;
  }

  /// An edit that comes alone waits only for the requests that an editor sends along with it. In a burst,
  /// more edits are likely to follow.
  Milliseconds delay(bool inBurst) const {
    return inBurst ? std::clamp(typical_ / 4, Milliseconds(3), Milliseconds(50)) : Milliseconds(1);
  }

  /// How long a build of older text may run before a newer one replaces it. Replacing may cost a worker.
  Milliseconds patience() const {
    return typical_ > Milliseconds(250) ? Milliseconds(0) : 2 * typical_ + Milliseconds(50);
  }

 private:
  Milliseconds typical_{100};
  bool known_ = false;
};

}  // namespace oclsp
