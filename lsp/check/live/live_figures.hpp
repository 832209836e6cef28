#pragma once

#include <functional>
#include <vector>

#include "lsp/check/builder.hpp"

namespace oclsp {

/// What the kernels of one program cost on one device, and what they did at the last save. The figures come
/// from the links. On an offline target they also follow the edits, since that takes no GPU from the user.
class LiveFigures {
 public:
  /// `changed` is called from the loop when `measureSoon` has ended.
  LiveFigures(Builder builder, Milliseconds typingPause, std::function<void()> changed);

  /// Takes the result of a link on opening or saving.
  void linked(const std::vector<PreparedUnitPtr>& units, std::vector<KernelReport> kernels);

  /// Takes the figures of the edited kernels, which hold until that link has ended.
  void partLinked(const std::vector<PreparedUnitPtr>& units, std::vector<KernelReport> kernels);

  bool followsEdits() const;
  /// Links `units` for their figures alone once typing has paused, unless those are known.
  void measureSoon(const std::vector<PreparedUnitPtr>& units);
  void cancel();
  bool isBusy() const { return pause_.pending() || measuring_; }

  /// The latest figures, placed in `units`, which are the program as it is now.
  std::vector<KernelReport> kernels(const std::vector<PreparedUnitPtr>& units) const;

 private:
  struct Measurement {
    std::vector<PreparedUnitPtr> units;
    std::vector<KernelReport> kernels;

    std::vector<KernelReport> placedIn(const std::vector<PreparedUnitPtr>& now) const;
  };

  Builder builder_;
  Milliseconds typingPause_;
  std::function<void()> changed_;
  /// The last link that gave figures, and the figures of the last one of another text.
  Measurement saved_;
  std::vector<KernelReport> savedBefore_;
  /// `saved_`, or one of a later text. Its kernels know their figures of before.
  Measurement latest_;
  /// Some kernels of a text that is later still.
  Measurement part_;
  /// What was last measured without a save, whether that gave figures or not.
  std::vector<PreparedUnitPtr> tried_;
  Timer pause_;
  Ticket measuring_;
};

}  // namespace oclsp
