// Follows strings, numbers and OpenCL's objects through one file, without running any of it.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lsp/host/helper/call.hpp"
#include "lsp/host/helper/opencl_model.hpp"
#include "lsp/host/helper/variables.hpp"

namespace oclsp::host {

/// It takes every branch once, and every loop once. A function is followed where the file calls it, and with
/// unknown arguments if the file never does.
class Interpreter {
 public:
  Interpreter(Values& values, OpenClModel& model);

  void run();

  Values& values() { return values_; }
  /// Null if there is no such variable.
  const Value* valueNamed(std::string_view name);
  /// Gives a value to the variable that `target` names or, as in `buffer + length` or `s.add(a)`, begins
  /// with. A variable that is changed `inPlace` may also be changed by the calls that it is passed to.
  void store(const Node& target, const Value* value, bool inPlace = false);
  /// What the variable that `store` would set holds now.
  const Value* load(const Node& target);
  /// Whether a call can change the text of that variable.
  bool isWritable(const Node& target);

 private:
  /// A function with no string or kernel among its arguments is followed this often.
  static constexpr size_t mostPlainCalls = 8;

  struct FunctionDefinition {
    const Node* node = nullptr;
    Scope* scope = nullptr;
    size_t calls = 0;
    bool isRunning = false;
  };

  struct Frame {
    std::vector<const Value*> returned;
    /// The names in the conditions that the code is under.
    std::multiset<std::string_view> tested;
    /// The names that the loops around the code assign to.
    std::multiset<std::string_view> stepped;
  };

  void survey(const Node& node, bool inFunction);
  const Value* evaluate(const Node& node);
  const Value* evaluateChildren(const Node& node);
  const Value* evaluateIn(ScopeKind kind, const Node& node);
  const Value* evaluateBranch(const Node& node);
  void evaluateLoop(const Node& node);
  const Value* evaluateAssignment(const Node& node);
  const Value* evaluateBinary(const Node& node);
  const Value* evaluateIndex(const Node& node);
  void assignElement(const Node& target, const Value* value);
  const Value* combine(const Value* left, std::string_view sign, const Node& right, const Value* value,
                       Span leftSpan);
  const Value* member(const Node& node, const Value* object);
  const Value* declare(const Node& node);

  Variable* variableFor(const Node& node, bool creates);
  const Value* read(Variable& variable, std::string_view name);
  void assign(Variable& variable, const Value* value);

  // In interpreter_calls.cpp.
  const Value* evaluateCall(const Node& node);
  const Value* evaluateConstruction(const Node& node);
  FunctionDefinition* functionFor(const Call& call);
  const Value* invoke(FunctionDefinition& function, const Call* call);
  void fillOutputs(const Call& call, const Value* file);
  const Value* callUnknown(const Call& call);
  void lend(const Node& target, Span call);

  Values& values_;
  OpenClModel& model_;
  const Module& module_;
  Variables variables_;
  Scope* scope_;
  Frame frame_;
  std::map<const Node*, FunctionDefinition> functions_;
  /// Null for a name that several have.
  std::map<std::string_view, const Node*> functionsByName_;
  std::vector<const Node*> functionsInOrder_;
  std::map<std::string_view, Scope*> classes_;
  std::set<std::string_view> called_;
  /// How many places in functions assign to each name.
  std::map<std::string_view, size_t> assignments_;
  /// Counts the stretches of code within which the order of execution is known.
  size_t run_ = 0;
  size_t callDepth_ = 0;
  size_t bytesLeftToFollow_;
};

/// The value of a call that makes or changes a string or list, or null if it is no such call.
const Value* evaluateStringCall(Interpreter& interpreter, const Call& call);
/// Python's `pattern % arguments`.
const Value* evaluatePercent(Interpreter& interpreter, const Value* pattern, const Node& right,
                             const Value* arguments);

}  // namespace oclsp::host
