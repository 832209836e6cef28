// Follows a kernel for all lanes of a launch at once, through its branches, loops and calls.
//
// It takes both ways of each branch that is not exact, and the first rounds of each loop. Statements are in
// run_statements.cpp, expressions in run_expressions.cpp, and built-in functions in run_builtins.cpp.
#pragma once

#include <functional>
#include <set>
#include <vector>

#include "lsp/analysis/helper/lints/access_log.hpp"

namespace oclsp::analysis::lints {

class KernelRun {
 public:
  /// Each statement that only some work-items may reach is added to `divergent`.
  KernelRun(const Tree& tree, const Launch& launch, std::set<const Node*>& divergent)
      : tree_(tree), launch_(launch), divergent_(divergent), frames_(tree.functions.size()) {}

  /// In the order in which the kernel meets them. It stops after `limits::lintSteps`.
  std::vector<Finding> run(const Function& kernel) &&;

 private:
  struct CannotFollow {};
  /// Where the jumps of one kind go, and the last that was taken.
  struct JumpTarget {
    State* arrived = nullptr;
    const Node* taken = nullptr;
  };
  /// A running statement that all work-items reach, and how long the log was when it began.
  struct Anchor {
    const Node* statement = nullptr;
    size_t accesses = 0;
  };
  class JumpScope;

  void execute(const Node& node);
  void executeBlock(const Node& block);
  void executeLoop(const Node& loop);
  bool testLoop(const Node& loop, State& exits);
  void executeSwitch(const Node& node);
  void jump(const Node& node, Jump kind);
  /// Runs `first` where the condition holds and `second` where it does not.
  void branch(const Node& site, const ValuePtr& condition, const std::function<void()>& first,
              const std::function<void()>& second);
  /// Runs the parts of a statement that work-items may take differently, and notes who has jumped out of
  /// them.
  void diverging(const std::function<void()>& parts);
  void noteCondition(const Node& site, const Value& condition, Mask sure);
  std::optional<Divergence> divergence() const;
  ValuePtr call(const Function& function, std::vector<ValuePtr> arguments);

  ValuePtr evaluate(const Node& node);
  ValuePtr compute(const Node& node);
  std::vector<ValuePtr> evaluateAll(const Node& node);
  ValuePtr evaluateBinary(const Node& node);
  ValuePtr evaluateChoice(const Node& site, const ValuePtr& condition, const Node* first, const Node* second);
  ValuePtr evaluateList(const Node& node);
  ValuePtr assign(const Node& node);
  /// The address of a place. Null if the node is none.
  ValuePtr locate(const Node& node);
  ValuePtr load(const Node& site, const ValuePtr& address, const Type& type);
  void store(const Node& site, const ValuePtr& address, const Type& type, const ValuePtr& value);
  ValuePtr& cellOf(const Variable& variable) {
    return state_.variables.at(frames_[variable.function] + variable.slot);
  }
  void logAccess(Access access);

  ValuePtr callBuiltin(const Node& node);
  ValuePtr callCollective(const Node& node, const std::vector<ValuePtr>& arguments);
  ValuePtr callOnMemory(const Node& node, const std::vector<ValuePtr>& arguments);
  void requireAll(const Node& node);
  void order(const Node& barrier, bool local, bool global);

  void spend(size_t steps);
  void report(Finding finding);

  const Tree& tree_;
  const Launch& launch_;
  std::set<const Node*>& divergent_;
  int64_t kernel_ = 0;
  size_t steps_ = 0;
  size_t depth_ = 0;
  /// Counts the barriers, and the accesses to local memory.
  size_t sharedAccesses_ = 0;
  State state_;
  AccessLog log_{launch_, steps_};
  /// For each function that is running, where its frame begins.
  std::vector<size_t> frames_;
  size_t frame_ = 0;
  std::vector<const Node*> calls_;
  std::array<JumpTarget, 3> targets_;
  /// Of the branches and loops around the place.
  std::optional<Divergence> enclosing_;
  /// Of the innermost of those alone.
  std::optional<Divergence> innermost_;
  std::vector<Anchor> anchors_;
  /// Something was written through a pointer that may lead to any variable.
  bool hasLostWrite_ = false;
  std::vector<Finding> findings_;
  std::set<std::tuple<Hazard, uint64_t, Mask>> reported_;
};

}  // namespace oclsp::analysis::lints
