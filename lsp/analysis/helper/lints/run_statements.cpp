#include <algorithm>
#include <utility>

#include "base/limits.hpp"
#include "lsp/analysis/helper/lints/kernel_run.hpp"

namespace oclsp::analysis::lints {
namespace {

/// Two rounds show what one round leaves for the next.
constexpr size_t fewestRounds = 2;
constexpr size_t mostRounds = 32;
/// A loop gets no further round once it has taken this many steps. One that touches no shared memory matters
/// only for what it computes.
constexpr size_t stepsOfSharingLoop = 6000;
constexpr size_t stepsOfOtherLoop = 200;

}  // namespace

/// Collects the lanes that jump to one place while it lives.
class KernelRun::JumpScope {
 public:
  JumpScope(KernelRun& run, Jump kind)
      : run_(run),
        kind_(kind),
        outer_(std::exchange(run.targets_.at(kind), {&arrived_})),
        gone_(run.state_.gone.at(kind)) {}
  JumpScope(const JumpScope&) = delete;
  ~JumpScope() { run_.targets_[kind_] = outer_; }

  void rejoin() {
    merge(run_.state_, std::exchange(arrived_, {}));
    run_.state_.gone.at(kind_) = gone_;
  }

 private:
  KernelRun& run_;
  Jump kind_;
  State arrived_;
  JumpTarget outer_;
  std::optional<Divergence> gone_;
};

std::vector<Finding> KernelRun::run(const Function& kernel) && {
  kernel_ = static_cast<int64_t>(kernel.index);
  state_.possible = state_.active = launch_.all();
  std::vector<ValuePtr> arguments;
  arguments.reserve(kernel.parameters.size());
  for (const Variable* parameter : kernel.parameters)
    arguments.push_back(launch_.argument(arguments.size(), *parameter));
  Mask unlikely = 0;
  try {
    call(kernel, std::move(arguments));
  } catch (const CannotFollow&) {
    // What the near lanes have shown so far still holds.
    unlikely = launch_.group() & ~launch_.near();
  }
  std::set<std::pair<Hazard, uint64_t>> keys;
  std::vector<Finding> kept;
  for (Finding& finding : findings_) {
    if (log_.isScratch(finding.memory)) continue;
    if ((finding.witnesses & (unlikely | log_.unlikelyLanes(finding.hazard))) == 0 &&
        keys.emplace(finding.hazard, finding.key).second)
      kept.push_back(std::move(finding));
  }
  return kept;
}

void KernelRun::spend(size_t steps) {
  steps_ += steps;
  if (steps_ > limits::lintSteps || depth_ > 2 * limits::lintDepth ||
      (state_.path && state_.path->depth > limits::lintDepth))
    throw CannotFollow();
}

void KernelRun::report(Finding finding) {
  if (reported_.emplace(finding.hazard, finding.key, finding.witnesses & ~launch_.near()).second)
    findings_.push_back(std::move(finding));
}

ValuePtr KernelRun::call(const Function& function, std::vector<ValuePtr> arguments) {
  const size_t outer = std::exchange(frame_, state_.variables.size());
  frames_[function.index] = frame_;
  state_.variables.resize(frame_ + function.slots);
  for (size_t index = 0; index < std::min(arguments.size(), function.parameters.size()); ++index)
    cellOf(*function.parameters[index]) = std::move(arguments[index]);
  JumpScope returns(*this, ByReturn);
  execute(function.body);
  returns.rejoin();
  if (state_.possible == 0) throw CannotFollow();
  const ValuePtr result = state_.variables[frame_];
  state_.variables.resize(std::exchange(frame_, outer));
  return result ? result : opaque(0, {});
}

void KernelRun::execute(const Node& node) {
  if (state_.possible == 0) return;
  ++depth_;
  spend(1);
  switch (node.kind) {
    case NodeKind::Block:
      executeBlock(node);
      break;
    case NodeKind::Declare: {
      if (node.variable->space != Space::Private) break;
      ValuePtr start = node.children.empty() ? nullptr : evaluate(node[0]);
      cellOf(*node.variable) = std::move(start);
      break;
    }
    case NodeKind::If:
      branch(node[0], truthOf(evaluate(node[0])), [&] { execute(node[1]); }, [&] { execute(node[2]); });
      break;
    case NodeKind::For:
    case NodeKind::Do:
      execute(node[0]);
      diverging([&] { executeLoop(node); });
      break;
    case NodeKind::Switch:
      diverging([&] { executeSwitch(node); });
      break;
    case NodeKind::Case:
      // This label is not directly inside its `switch`.
      throw CannotFollow();
    case NodeKind::Break:
    case NodeKind::Continue:
      jump(node, node.kind == NodeKind::Break ? ByBreak : ByContinue);
      break;
    case NodeKind::Return:
      if (!node.children.empty()) {
        ValuePtr result = evaluate(node[0]);
        state_.variables.at(frame_) = std::move(result);
      }
      if (calls_.empty() && state_.path && !divergence()) state_.path->hasEnded = true;
      jump(node, ByReturn);
      break;
    case NodeKind::Empty:
      break;
    default:
      evaluate(node);
  }
  --depth_;
}

void KernelRun::executeBlock(const Node& block) {
  for (const Node& statement : block.children) {
    if (state_.possible == 0) return;
    const bool isAnchor = block.cursor.kind == CXCursor_CompoundStmt && !divergence();
    if (isAnchor) anchors_.push_back({&statement, log_.size()});
    if (!isAnchor) divergent_.insert(&statement);
    execute(statement);
    if (isAnchor) anchors_.pop_back();
  }
}

void KernelRun::jump(const Node& node, Jump kind) {
  JumpTarget& target = targets_.at(kind);
  if (target.arrived == nullptr) throw CannotFollow();
  target.taken = &node;
  merge(*target.arrived, std::exchange(state_, {}));
}

std::optional<Divergence> KernelRun::divergence() const {
  std::optional<Divergence> found = enclosing_;
  for (const std::optional<Divergence>& gone : state_.gone) keepSurer(found, gone);
  return found;
}

/// Only a difference between `sure` lanes counts as shown.
void KernelRun::noteCondition(const Node& site, const Value& condition, Mask sure) {
  if (condition.isFromAtomic) log_.noteLock();
  if (condition.differingIn(state_.possible & launch_.group()) == 0) return;
  const Mask witnesses = condition.isVague ? 0 : condition.differingIn(state_.possible & sure);
  keepSurer(innermost_, Divergence{&site, nullptr, witnesses, calls_.size()});
  keepSurer(enclosing_, innermost_);
}

void KernelRun::diverging(const std::function<void()>& parts) {
  spend(state_.variables.size() / 32);
  const std::optional<Divergence> enclosing = enclosing_;
  const std::optional<Divergence> innermost = std::exchange(innermost_, {});
  std::array<const Node*, 3> takenBefore{};
  for (size_t kind = 0; kind < targets_.size(); ++kind)
    takenBefore.at(kind) = std::exchange(targets_.at(kind).taken, nullptr);
  parts();
  for (size_t kind = 0; kind < targets_.size(); ++kind) {
    const Node*& taken = targets_.at(kind).taken;
    if (taken != nullptr && innermost_)
      keepSurer(state_.gone.at(kind),
                Divergence{innermost_->condition, taken, innermost_->witnesses, innermost_->depth});
    if (taken == nullptr) taken = takenBefore.at(kind);
  }
  enclosing_ = enclosing;
  innermost_ = innermost;
}

void KernelRun::branch(const Node& site, const ValuePtr& condition, const std::function<void()>& first,
                       const std::function<void()>& second) {
  diverging([&] {
    noteCondition(site, *condition, launch_.group());
    State other = split(state_, condition, launch_);
    if (state_.possible != 0) first();
    std::swap(state_, other);
    if (state_.possible != 0) second();
    merge(state_, std::move(other));
  });
}

/// Moves the lanes that leave the loop to `exits`. Returns false if the sample is known to end here.
bool KernelRun::testLoop(const Node& loop, State& exits) {
  if (loop[1].kind == NodeKind::Empty) return true;
  const ValuePtr condition = truthOf(evaluate(loop[1]));
  // A loop that steps by a constant is written for a group of that size, which may lack the far lanes.
  noteCondition(loop[1], *condition, launch_.near());
  spend(state_.variables.size() / 32);
  const Mask staying = state_.active & launch_.group() & ~condition->whereFalse();
  merge(exits, split(state_, condition, launch_, true));
  return staying != 0 || condition->grade == Grade::Exact;
}

void KernelRun::executeLoop(const Node& loop) {
  const std::vector<ValuePtr> before = state_.variables;
  const PathPtr entry = state_.path;
  const size_t firstStep = steps_;
  const size_t firstShared = sharedAccesses_;
  State exits;
  JumpScope breaks(*this, ByBreak);
  for (size_t round = 0; state_.possible != 0; ++round) {
    const bool goesOn = (round == 0 && loop.kind == NodeKind::Do) || testLoop(loop, exits);
    if (state_.possible == 0) break;
    const size_t allowance = sharedAccesses_ > firstShared ? stepsOfSharingLoop : stepsOfOtherLoop;
    if (round >= fewestRounds && (!goesOn || round == mostRounds || steps_ - firstStep > allowance ||
                                  anyOn(state_.path, &Path::isGuess, entry.get()))) {
      if (!goesOn) state_ = {};
      // The rounds that are left out may change all that these did.
      for (size_t slot = 0; slot < state_.variables.size(); ++slot) {
        ValuePtr& value = state_.variables[slot];
        if (!value || value == before[slot]) continue;
        const std::shared_ptr<Value> later = opaque(steps_, {value});
        later->memory = value->memory;
        value = later;
      }
      break;
    }
    {
      JumpScope continues(*this, ByContinue);
      execute(loop[3]);
      continues.rejoin();
    }
    execute(loop[2]);
  }
  std::swap(state_, exits);
  merge(state_, std::move(exits));
  breaks.rejoin();
}

void KernelRun::executeSwitch(const Node& node) {
  const ValuePtr selector = evaluate(node[0]);
  noteCondition(node[0], *selector, launch_.near());
  JumpScope breaks(*this, ByBreak);
  State unmatched = std::exchange(state_, {});
  std::map<const Node*, State> entries;
  const Node* fallback = nullptr;
  for (const Node& label : node.children) {
    if (label.kind != NodeKind::Case) continue;
    if (label.children.empty()) fallback = &label;
    if (label.children.empty() || unmatched.possible == 0) continue;
    spend(unmatched.variables.size() / 32);
    State rest =
        split(unmatched, binary(Operator::Equal, selector, evaluate(label[0]), node[0].type), launch_);
    entries[&label] = std::exchange(unmatched, std::move(rest));
  }
  if (fallback != nullptr) entries[fallback] = std::exchange(unmatched, {});
  for (const Node& each : std::span(node.children).subspan(1)) {
    each.kind == NodeKind::Case ? merge(state_, std::move(entries[&each])) : execute(each);
  }
  merge(state_, std::move(unmatched));
  breaks.rejoin();
}

}  // namespace oclsp::analysis::lints
