#include "lsp/check/live/unit_check.hpp"

#include <algorithm>
#include <utility>

#include "base/os/path.hpp"
#include "lsp/check/bisect.hpp"
#include "lsp/check/compile.hpp"
#include "lsp/check/failures.hpp"
#include "lsp/check/rebase.hpp"

namespace oclsp {
namespace {

constexpr size_t verdictsKept = 6;

}  // namespace

UnitCheck::UnitCheck(Builder builder, Unit unit, Pacing pacing, std::function<void(UnitNews)> changed)
    : builder_(std::move(builder)),
      unit_(std::move(unit)),
      pacing_(pacing),
      preparer_(builder_, unit_),
      changed_(std::move(changed)),
      urgency_(builder_.urgency),
      timer_(*builder_.loop) {
  recheck();
}

void UnitCheck::edited(Urgency urgency) {
  const bool inBurst = dirty_ || (running_ && !isCurrent());
  urgency_ = dirty_ ? std::min(urgency_, urgency) : urgency;
  dirty_ = true;
  changeWaits_ = false;
  upcoming_.reset();
  const Milliseconds headStart = urgency_ == Urgency::Keystroke ? Milliseconds(0) : pacing_.dependentDelay;
  timer_.start(lastCost_->delay(inBurst) + headStart, [this] { takeChange(); });
}

void UnitCheck::recheck() {
  upcoming_.reset();
  if (std::exchange(dirty_, true)) return;
  if (prepared_ && !running_) urgency_ = Urgency::Dependent;
  timer_.start(Milliseconds(0), [this] { takeChange(); });
}

void UnitCheck::retry() {
  if (!shown_ || !shown_->verdict.unavailable) return;
  shown_.reset();
  running_.reset();
  tried_ = CompileDepth::None;
  recheck();
}

bool UnitCheck::completeVerdict() {
  if (shown_->complete) return true;
  if (running_) return false;
  timer_.cancel();
  tried_ = std::max(tried_, CompileDepth::Quick);
  urgency_ = Urgency::Dependent;
  compileDeeper();
  return false;
}

void UnitCheck::leaveWholeToLink() {
  leftToLink_ = prepared_;
  if (shown_->whole) return;
  running_.reset();
  timer_.cancel();
}

void UnitCheck::linkCompiled(const PreparedUnitPtr& prepared, Verdict verdict) {
  leftToLink_.reset();
  CompiledUnit result{prepared_ && sameInput(*prepared, *prepared_) ? prepared_ : prepared,
                      std::move(verdict), true};
  if (result.prepared == prepared_) {
    running_.reset();
    show(std::move(result));
  } else {
    remember(result);
  }
  if (dirty_) return;
  if (isCurrent()) timer_.cancel();
  proceed();
}

bool UnitCheck::dependsOn(const SourceId& source) const {
  if (!prepared_) return true;
  // A file of the same name elsewhere may come to be the one that is found.
  const auto isNamed = [name = source.name()](const Include& include) {
    return fileNameOf(include.name) == name;
  };
  const auto isAffected = [&](const SourceId& file) {
    return file.document() == source || file.file().isWithin(source.file());
  };
  return std::ranges::any_of(unit_.fragments, isAffected, &Fragment::source) ||
         std::ranges::any_of(prepared_->map.sources, isAffected, &SourceFile::id) ||
         std::ranges::any_of(prepared_->includes, isNamed);
}

const PreparedUnitPtr& UnitCheck::latest() {
  if (!dirty_) return prepared_;
  if (!upcoming_) upcoming_ = preparer_.prepare();
  return upcoming_;
}

std::vector<Diagnostic> UnitCheck::diagnostics() {
  if (!shown_ || shown_->verdict.diagnostics.empty()) return {};
  if (sameInput(*shown_->prepared, *latest())) return shown_->verdict.diagnostics;
  return unaffectedByEdit(*shown_->prepared, shown_->verdict.diagnostics, *latest());
}

void UnitCheck::takeChange() {
  const PreparedUnitPtr next = latest();
  changeWaits_ = false;
  preparing_.reset();
  if (preparer_.isProvisional(*next) || reachability_.needsCompiler(next)) {
    const auto prepared = [this](const PreparedUnitPtr& complete) {
      if (!complete) return notify();
      upcoming_.reset();
      takeChange();
    };
    const auto giveUp = [this, next](const std::string& message) {
      running_.reset();
      timer_.cancel();
      dirty_ = false;
      prepared_ = next;
      show({next, failure(message), true});
      return PreparedUnitPtr();
    };
    preparing_ = prepare(next).start(*builder_.loop, prepared, giveUp);
    return;
  }
  if (!prepared_ || (!sameInput(*next, *prepared_) && !followMove(next))) {
    if (const auto left = awaitedUntil_ - Clock::now(); running_ && left > Clock::duration::zero()) {
      changeWaits_ = true;
      return timer_.start(std::chrono::ceil<Milliseconds>(left), [this] { takeChange(); });
    }
    news_.filesDiffer = prepared_ && !sameFiles(*next, *prepared_);
    running_.reset();
    prepared_ = next;
    tried_ = CompileDepth::None;
  }
  timer_.cancel();
  dirty_ = false;
  upcoming_.reset();
  proceed();
  notify();
}

/// Keeps the verdict on a host's string that an edit elsewhere in its file has at most moved.
bool UnitCheck::followMove(const PreparedUnitPtr& next) {
  if (!unit_.source.isRegion() || !shown_ || shown_->prepared != prepared_ || shown_->verdict.unlocated ||
      !sameCode(*next, *prepared_) || !next->problem.empty())
    return false;
  CompiledUnit moved{next, shown_->verdict, shown_->whole, shown_->complete};
  std::optional<FileEdit> edit;
  for (Diagnostic& diagnostic : moved.verdict.diagnostics) {
    if (!edit) edit.emplace(unit_.source, *prepared_->textOf(unit_.source), next->textOf(unit_.source));
    std::optional<Diagnostic> rebased = edit->rebase(diagnostic);
    if (!rebased) return false;
    diagnostic = std::move(*rebased);
  }
  running_.reset();
  prepared_ = next;
  show(std::move(moved));
  return true;
}

Task<PreparedUnitPtr> UnitCheck::prepare(PreparedUnitPtr prepared) {
  prepared = co_await preparer_.complete(prepared);
  const Builder builder = builder_.with(urgency_);
  co_await reachability_.ask(builder, prepared);
  co_return prepared;
}

void UnitCheck::proceed() {
  if (running_) return;
  if (!isCurrent()) {
    std::optional<CompiledUnit> known = recall();
    if (!known) return compileDeeper();
    prepared_ = known->prepared;
    show(std::move(*known));
  }
  if (shown_->whole ? !shown_->verdict.unlocated : leftToLink_ == prepared_) return;
  timer_.start(pacing_.typingPause, [this] {
    runToEnd(shown_->whole ? bisect(builder_.with(Urgency::Background), shown_->verdict)
                           : compileWhole(builder_.with(Urgency::Dependent), prepared_));
  });
}

std::optional<QuickPass> UnitCheck::planQuickPass() const {
  if (!baseline_)
    return isOpening_ ? QuickPass::onOpening(prepared_, builder_.project->openBuffers()) : std::nullopt;
  auto pass = QuickPass::afterEdit(*baseline_->prepared, baseline_->verdict.diagnostics, prepared_);
  // The baseline lags behind these errors, so the pass might make them vanish without having looked.
  const bool showsOtherErrors = shown_ && shown_->complete && shown_->prepared != baseline_->prepared &&
                                hasErrors(shown_->verdict.diagnostics);
  if (pass && !pass->isComplete() && showsOtherErrors) pass.reset();
  return pass;
}

void UnitCheck::compileDeeper() {
  if (tried_ < CompileDepth::Quick) {
    if (std::optional<QuickPass> quick = planQuickPass()) return compileFast(std::move(quick));
  }
  // After an unclosed brace, the appended error of a front-end compile would not be at file scope. The whole
  // compile stops at that brace just as early.
  if (tried_ < CompileDepth::FrontEnd &&
      !(baseline_ && UnitEdit(*baseline_->prepared, *prepared_).unbalances()))
    return compileFast(std::nullopt);
  tried_ = CompileDepth::Whole;
  runToEnd(compileWhole(builder_.with(urgency_), prepared_));
}

void UnitCheck::compileFast(std::optional<QuickPass> quick) {
  tried_ = quick ? CompileDepth::Quick : CompileDepth::FrontEnd;
  BuildCost& cost = quick ? quickCost_ : frontEndCost_;
  lastCost_ = &cost;
  const Clock::time_point began = Clock::now();
  awaitedUntil_ = began + pacing_.patience.value_or(cost.patience());
  const bool complete = !quick || quick->isComplete();
  const auto done = [this, &cost, began, complete](std::optional<Verdict> verdict) {
    cost.record(Clock::now() - began);
    if (!verdict) return finished(std::nullopt);
    const bool whole = std::ranges::any_of(verdict->diagnostics, preventsCheck);
    finished(CompiledUnit{prepared_, std::move(*verdict), whole, complete});
  };
  running_ = compileFrontEnd(builder_.with(urgency_), prepared_, std::move(quick))
                 .start(*builder_.loop, done, std::bind_front(&UnitCheck::failure, this));
}

void UnitCheck::runToEnd(Task<Verdict> build) {
  awaitedUntil_ = {};
  running_ = std::move(build).start(
      *builder_.loop,
      [this](Verdict verdict) { finished(CompiledUnit{prepared_, std::move(verdict), true}); },
      std::bind_front(&UnitCheck::failure, this));
}

Verdict UnitCheck::failure(const std::string& message) const {
  return internalError(*prepared_, message);
}

void UnitCheck::finished(std::optional<CompiledUnit> result) {
  running_.reset();
  if (result) show(std::move(*result));
  if (changeWaits_) return takeChange();
  if (!dirty_) proceed();
  notify();
}

void UnitCheck::show(CompiledUnit result) {
  remember(result);
  isOpening_ = isOpening_ && !result.complete;
  if (result.complete && canStartQuickPass(*result.prepared, result.verdict.diagnostics)) baseline_ = result;
  shown_ = std::move(result);
  news_.compiled = true;
}

void UnitCheck::remember(const CompiledUnit& result) {
  if (!result.whole || result.verdict.unavailable) return;
  std::erase_if(recent_, [&](const CompiledUnit& other) { return other.prepared == result.prepared; });
  if (recent_.size() == verdictsKept) recent_.pop_front();
  recent_.push_back(result);
}

std::optional<CompiledUnit> UnitCheck::recall() const {
  const auto fits = [&](const CompiledUnit& known) { return sameInput(*known.prepared, *prepared_); };
  if (const auto found = std::ranges::find_if(recent_, fits); found != recent_.end()) return *found;
  return shown_ && !shown_->verdict.unavailable && fits(*shown_) ? shown_ : std::nullopt;
}

void UnitCheck::notify() {
  changed_(std::exchange(news_, {}));
}

}  // namespace oclsp
