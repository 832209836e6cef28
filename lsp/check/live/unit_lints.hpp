#pragma once

#include <functional>
#include <vector>

#include "lsp/check/linter.hpp"

namespace oclsp {

/// Keeps the lints of one unit on one device in step with the text. They are sought when typing pauses, and
/// move with the edits meanwhile.
class UnitLints {
 public:
  /// `changed` is called from the loop when a search ends, with whether what is shown differs.
  UnitLints(Builder builder, Milliseconds pause, std::function<void(bool differs)> changed)
      : builder_(std::move(builder)), pause_(pause), changed_(std::move(changed)), timer_(*builder_.loop) {}
  UnitLints(const UnitLints&) = delete;

  /// The device has given its verdict on `prepared`, which is the unit as it is now.
  void compiled(const PreparedUnitPtr& prepared);
  /// Withdraws a search, whose text is no longer the unit's.
  void edited();
  bool isBusy() const { return running_ || timer_.pending(); }

  /// Those that no edit has touched, placed in the texts of `prepared`.
  const std::vector<Diagnostic>& diagnosticsIn(const PreparedUnit& prepared);

 private:
  Builder builder_;
  Milliseconds pause_;
  std::function<void(bool)> changed_;
  /// What the lints are being sought for, or were last found for.
  PreparedUnitPtr wanted_;
  std::vector<Diagnostic> found_;
  bool hasRun_ = false;
  Timer timer_;
  Ticket running_;
};

}  // namespace oclsp
