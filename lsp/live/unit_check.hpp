#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lsp/check/assembler.hpp"
#include "lsp/check/kernel_census.hpp"
#include "lsp/check/quick_pass.hpp"
#include "lsp/live/pacing.hpp"

namespace oclsp {

/// Keeps one device's verdict on one unit in step with the text. A change gets the cheapest compile that can
/// be trusted, and the whole compile when typing pauses. One build runs at a time.
class UnitCheck {
 public:
  struct News {
    /// There is a new verdict.
    bool compiled = false;
    /// The unit takes other files than before.
    bool filesDiffer = false;
  };

  struct Compiled {
    AssemblyPtr assembly;
    Verdict verdict;
    /// No further compile of this text would say more.
    bool whole = false;
  };

  /// `changed` is called from the loop whenever the verdict or `isBusy` may have changed. The builder's
  /// urgency is that of the first compile.
  UnitCheck(Builder builder, Unit unit, std::function<void(News)> changed);
  UnitCheck(const UnitCheck&) = delete;

  void edited(Urgency urgency);
  /// Builds only if the unit turns out to have changed.
  void recheck();
  /// Forgets a verdict that only says that the device was out of reach or took too long.
  void retry();

  /// A link is compiling the current text, so no whole compile of it is needed.
  void leaveWholeToLink();
  /// What the link found about `assembly`. It does not call back.
  void linkCompiled(const AssemblyPtr& assembly, Verdict verdict);

  /// Whether the verdict is about the text as it is now.
  bool isCurrent() const { return !dirty_ && shown_ && shown_->assembly == assembly_; }
  bool isBusy() const { return dirty_ || running_ || timer_.pending(); }
  /// Whether a change to the file at `path`, or to the folder, can change the unit.
  bool dependsOn(const std::string& path) const;

  /// The unit as it is now.
  const AssemblyPtr& latest();
  /// What is known to hold for `latest`.
  std::vector<Diagnostic> diagnostics();
  /// Those of `latest`.
  std::vector<KernelSite> kernelSites() { return census_.kernelsOf(latest()); }
  /// Null until a whole compile has run.
  const Compiled* lastWhole() const { return recent_.empty() ? nullptr : &recent_.back(); }

 private:
  enum class Depth { None, Quick, FrontEnd, Whole };

  void takeChange();
  /// Asks the index and the device what must be known before a verdict can be shown.
  Task<AssemblyPtr> prepare(AssemblyPtr assembly);
  void proceed();
  void compileDeeper();
  void compileFast(std::optional<QuickPass> quick);
  void runToEnd(Task<Verdict> build);
  void finished(std::optional<Compiled> result);
  void show(Compiled result);
  void remember(const Compiled& result);
  std::optional<Compiled> recall() const;
  void tell();
  Verdict failure(const std::string& message) const;

  Builder builder_;
  Unit unit_;
  Assembler assembler_;
  KernelCensus census_;
  std::function<void(News)> changed_;
  News news_;

  /// What is being built, or was built last.
  AssemblyPtr assembly_;
  /// The text may differ from `assembly_`. Then `upcoming_`, if set, is what it is now.
  bool dirty_ = false;
  AssemblyPtr upcoming_;
  Urgency urgency_;
  /// How far `assembly_` has been compiled without a result that could be trusted.
  Depth tried_ = Depth::None;
  AssemblyPtr leftToLink_;

  std::optional<Compiled> shown_;
  /// What a quick pass starts from. It lags while the text is too broken for one.
  std::optional<Compiled> baseline_;
  /// Whole verdicts, newest last, so that an undo needs no build.
  std::deque<Compiled> recent_;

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
