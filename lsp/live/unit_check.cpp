#include "lsp/live/unit_check.hpp"

#include <algorithm>
#include <utility>

#include "base/paths.hpp"
#include "lsp/check/bisect.hpp"
#include "lsp/check/compile.hpp"
#include "lsp/check/failures.hpp"

namespace oclsp {
namespace {

constexpr size_t verdictsKept = 6;

/// Whether every error stays within the function that it is in.
bool errorsAreContained(const UnitCheck::Compiled& result) {
  return std::ranges::all_of(result.verdict.diagnostics, [&](const Diagnostic& diagnostic) {
    if (!isError(diagnostic)) return true;
    const FunctionShape* body =
        diagnostic.placed ? bodyAround(*result.assembly, diagnostic.location) : nullptr;
    return body != nullptr && body->selfContained && !diagnostic.fatal &&
           result.assembly->fileAt(diagnostic.location.path)->outline().balanced;
  });
}

/// An open brace swallows the declaration that stops the front end, and is an error that stops it anyway.
bool becameUnbalanced(const Assembly& before, const Assembly& after) {
  return std::ranges::any_of(after.map.sources, [&](const SourcePtr& file) {
    if (file->outline().balanced) return false;
    const SourceFile* old = before.fileAt(file->path());
    return old != nullptr && old->outline().balanced;
  });
}

}  // namespace

UnitCheck::UnitCheck(Builder builder, Unit unit, std::function<void(News)> changed)
    : builder_(std::move(builder)),
      unit_(std::move(unit)),
      assembler_(builder_, unit_),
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
  const Milliseconds headStart = urgency_ == Urgency::Keystroke ? Milliseconds(0) : dependentDelay;
  timer_.start(lastCost_->delay(inBurst) + headStart, [this] { takeChange(); });
}

void UnitCheck::recheck() {
  upcoming_.reset();
  if (std::exchange(dirty_, true)) return;
  if (assembly_ && !running_) urgency_ = Urgency::Dependent;
  timer_.start(Milliseconds(0), [this] { takeChange(); });
}

void UnitCheck::retry() {
  if (!shown_ || !shown_->verdict.unavailable) return;
  shown_.reset();
  running_.reset();
  tried_ = Depth::None;
  recheck();
}

void UnitCheck::leaveWholeToLink() {
  leftToLink_ = assembly_;
  if (shown_->whole) return;
  running_.reset();
  timer_.cancel();
}

void UnitCheck::linkCompiled(const AssemblyPtr& assembly, Verdict verdict) {
  leftToLink_.reset();
  Compiled result{assembly_ && sameInput(*assembly, *assembly_) ? assembly_ : assembly, std::move(verdict),
                  true};
  if (result.assembly == assembly_) {
    running_.reset();
    show(std::move(result));
  } else {
    remember(result);
  }
  if (dirty_) return;
  if (isCurrent()) timer_.cancel();
  proceed();
}

bool UnitCheck::dependsOn(const std::string& path) const {
  if (!assembly_) return true;
  // A file of the same name elsewhere may come to be the one that is found.
  const auto isNamed = [name = fileNameOf(path)](const Include& include) {
    return fileNameOf(include.name) == name;
  };
  const auto isAffected = [&](const std::string& file) { return file == path || isWithin(file, path); };
  return std::ranges::any_of(unit_.fragments, isAffected, &Fragment::path) ||
         std::ranges::any_of(assembly_->map.sources, isAffected, &SourceFile::path) ||
         std::ranges::any_of(assembly_->includes, isNamed);
}

const AssemblyPtr& UnitCheck::latest() {
  if (!dirty_) return assembly_;
  if (!upcoming_) upcoming_ = assembler_.assemble();
  return upcoming_;
}

std::vector<Diagnostic> UnitCheck::diagnostics() {
  if (!shown_ || shown_->verdict.diagnostics.empty()) return {};
  if (sameInput(*shown_->assembly, *latest())) return shown_->verdict.diagnostics;
  const auto pass = QuickPass::plan(*shown_->assembly, shown_->verdict.diagnostics, *latest());
  return pass ? pass->outsideEdit() : std::vector<Diagnostic>();
}

void UnitCheck::takeChange() {
  const AssemblyPtr next = latest();
  changeWaits_ = false;
  preparing_.reset();
  if (assembler_.isProvisional(*next) || census_.needsCompiler(next)) {
    const auto prepared = [this](const AssemblyPtr& complete) {
      if (!complete) return tell();
      upcoming_.reset();
      takeChange();
    };
    const auto giveUp = [this, next](const std::string& message) {
      running_.reset();
      timer_.cancel();
      dirty_ = false;
      assembly_ = next;
      show({next, failure(message), true});
      return AssemblyPtr();
    };
    preparing_ = prepare(next).start(*builder_.loop, prepared, giveUp);
    return;
  }
  if (!assembly_ || !sameInput(*next, *assembly_)) {
    if (const auto left = awaitedUntil_ - Clock::now(); running_ && left > Clock::duration::zero()) {
      changeWaits_ = true;
      return timer_.start(std::chrono::ceil<Milliseconds>(left), [this] { takeChange(); });
    }
    news_.filesDiffer = assembly_ && !sameFiles(*next, *assembly_);
    running_.reset();
    assembly_ = next;
    tried_ = Depth::None;
  }
  timer_.cancel();
  dirty_ = false;
  upcoming_.reset();
  proceed();
  tell();
}

Task<AssemblyPtr> UnitCheck::prepare(AssemblyPtr assembly) {
  assembly = co_await assembler_.complete(assembly);
  const Builder builder = builder_.with(urgency_);
  co_await census_.ask(builder, assembly);
  co_return assembly;
}

void UnitCheck::proceed() {
  if (running_) return;
  if (!isCurrent()) {
    std::optional<Compiled> known = recall();
    if (!known) return compileDeeper();
    assembly_ = known->assembly;
    show(std::move(*known));
  }
  if (shown_->whole ? !shown_->verdict.mystery : leftToLink_ == assembly_) return;
  timer_.start(typingPause, [this] {
    runToEnd(shown_->whole ? bisect(builder_.with(Urgency::Background), shown_->verdict)
                           : compileWhole(builder_.with(Urgency::Dependent), assembly_));
  });
}

void UnitCheck::compileDeeper() {
  if (tried_ < Depth::Quick && baseline_) {
    auto quick = QuickPass::plan(*baseline_->assembly, baseline_->verdict.diagnostics, *assembly_);
    if (quick && quick->savesWork()) return compileFast(std::move(quick));
  }
  if (tried_ < Depth::FrontEnd && !(baseline_ && becameUnbalanced(*baseline_->assembly, *assembly_)))
    return compileFast(std::nullopt);
  tried_ = Depth::Whole;
  runToEnd(compileWhole(builder_.with(urgency_), assembly_));
}

void UnitCheck::compileFast(std::optional<QuickPass> quick) {
  tried_ = quick ? Depth::Quick : Depth::FrontEnd;
  BuildCost& cost = quick ? quickCost_ : frontEndCost_;
  lastCost_ = &cost;
  const Clock::time_point began = Clock::now();
  awaitedUntil_ = began + cost.patience();
  const auto done = [this, &cost, began](std::optional<Verdict> verdict) {
    cost.record(Clock::now() - began);
    if (!verdict) return finished(std::nullopt);
    const bool whole = std::ranges::any_of(verdict->diagnostics, preventsCheck);
    finished(Compiled{assembly_, std::move(*verdict), whole});
  };
  running_ = compileFrontEnd(builder_.with(urgency_), assembly_, std::move(quick))
                 .start(*builder_.loop, done, std::bind_front(&UnitCheck::failure, this));
}

void UnitCheck::runToEnd(Task<Verdict> build) {
  awaitedUntil_ = {};
  running_ = std::move(build).start(
      *builder_.loop, [this](Verdict verdict) { finished(Compiled{assembly_, std::move(verdict), true}); },
      std::bind_front(&UnitCheck::failure, this));
}

Verdict UnitCheck::failure(const std::string& message) const {
  return internalError(*assembly_, message);
}

void UnitCheck::finished(std::optional<Compiled> result) {
  running_.reset();
  if (result) show(std::move(*result));
  if (changeWaits_) return takeChange();
  if (!dirty_) proceed();
  tell();
}

void UnitCheck::show(Compiled result) {
  remember(result);
  if (errorsAreContained(result)) baseline_ = result;
  shown_ = std::move(result);
  news_.compiled = true;
}

void UnitCheck::remember(const Compiled& result) {
  if (!result.whole || result.verdict.unavailable) return;
  std::erase_if(recent_, [&](const Compiled& other) { return other.assembly == result.assembly; });
  if (recent_.size() == verdictsKept) recent_.pop_front();
  recent_.push_back(result);
}

std::optional<UnitCheck::Compiled> UnitCheck::recall() const {
  const auto fits = [&](const Compiled& known) { return sameInput(*known.assembly, *assembly_); };
  if (const auto found = std::ranges::find_if(recent_, fits); found != recent_.end()) return *found;
  return shown_ && !shown_->verdict.unavailable && fits(*shown_) ? shown_ : std::nullopt;
}

void UnitCheck::tell() {
  changed_(std::exchange(news_, {}));
}

}  // namespace oclsp
