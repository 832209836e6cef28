#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lsp/check/coverage/kernel_reachability.hpp"
#include "lsp/check/live/pacing.hpp"
#include "lsp/check/quick_pass.hpp"
#include "lsp/check/unit_preparer.hpp"

namespace oclsp {

struct UnitNews {
  /// There is a new verdict.
  bool compiled = false;
  /// The unit takes other files than before.
  bool filesDiffer = false;
};

struct CompiledUnit {
  PreparedUnitPtr prepared;
  Verdict verdict;
  /// No further compile of this text would say more.
  bool whole = false;
  /// It covers every body. A quick pass does not if the edit may have reached one that it left out.
  bool complete = true;
};

/// Keeps one device's verdict on one unit in step with the text. A change gets the cheapest compile that can
/// be trusted, and the whole compile when typing pauses. One build runs at a time.
class UnitCheck {
 public:
  /// `changed` is called from the loop whenever the verdict or `isBusy` may have changed. The builder's
  /// urgency is that of the first compile.
  UnitCheck(Builder builder, Unit unit, Pacing pacing, std::function<void(UnitNews)> changed);
  UnitCheck(const UnitCheck&) = delete;

  void edited(Urgency urgency);
  /// Builds only if the unit turns out to have changed.
  void recheck();
  /// Forgets a verdict that only says that the device was out of reach or took too long.
  void retry();

  /// Returns whether the current verdict covers every body. If not, it begins a compile that does.
  bool completeVerdict();
  /// A link is compiling the current text, so no whole compile of it is needed.
  void leaveWholeToLink();
  /// What the link found about `prepared`. It does not call back.
  void linkCompiled(const PreparedUnitPtr& prepared, Verdict verdict);

  /// Whether the verdict is about the text as it is now.
  bool isCurrent() const { return !dirty_ && shown_ && shown_->prepared == prepared_; }
  bool isBusy() const { return dirty_ || running_ || timer_.pending(); }
  /// Whether a change to this document, file or folder can change the unit.
  bool dependsOn(const SourceId& source) const;

  /// The unit as it is now.
  const PreparedUnitPtr& latest();
  /// What is known to hold for `latest`.
  std::vector<Diagnostic> diagnostics();
  /// The kernels of `latest`.
  std::vector<KernelSite> kernelSites() { return reachability_.kernelsOf(latest()); }
  /// Null until a whole compile has run.
  const CompiledUnit* lastWhole() const { return recent_.empty() ? nullptr : &recent_.back(); }

 private:
  enum class CompileDepth { None, Quick, FrontEnd, Whole };

  void takeChange();
  /// Asks the index and the device what must be known before a verdict can be shown.
  Task<PreparedUnitPtr> prepare(PreparedUnitPtr prepared);
  bool followMove(const PreparedUnitPtr& next);
  void proceed();
  std::optional<QuickPass> planQuickPass() const;
  void compileDeeper();
  void compileFast(std::optional<QuickPass> quick);
  void runToEnd(Task<Verdict> build);
  void finished(std::optional<CompiledUnit> result);
  void show(CompiledUnit result);
  void remember(const CompiledUnit& result);
  std::optional<CompiledUnit> recall() const;
  void notify();
  Verdict failure(const std::string& message) const;

  Builder builder_;
  Unit unit_;
  Pacing pacing_;
  UnitPreparer preparer_;
  KernelReachability reachability_;
  std::function<void(UnitNews)> changed_;
  UnitNews news_;

  /// What is being built, or was built last.
  PreparedUnitPtr prepared_;
  /// The text may differ from `prepared_`. Then `upcoming_`, if set, is what it is now.
  bool dirty_ = false;
  PreparedUnitPtr upcoming_;
  Urgency urgency_;
  /// The deepest compile of `prepared_` that was inconclusive. The next one must go deeper.
  CompileDepth tried_ = CompileDepth::None;
  PreparedUnitPtr leftToLink_;

  std::optional<CompiledUnit> shown_;
  /// What a quick pass starts from. It lags while the text is too broken for one.
  std::optional<CompiledUnit> baseline_;
  /// No verdict has been complete yet.
  bool isOpening_ = true;
  /// Whole verdicts, newest last, so that an undo needs no build.
  std::deque<CompiledUnit> recent_;

  BuildCost quickCost_;
  BuildCost frontEndCost_;
  const BuildCost* lastCost_ = &frontEndCost_;
  /// A change waits for the running build until then.
  Clock::time_point awaitedUntil_;
  bool changeWaits_ = false;
  Timer timer_;
  Ticket preparing_;
  Ticket running_;
};

}  // namespace oclsp
