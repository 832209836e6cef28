// The host's variables, and what they hold after code that may or may not have run.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "lsp/host/helper/values.hpp"

namespace oclsp::host {

struct Variable {
  size_t serial = 0;
  /// Null until it is given one.
  const Value* value = nullptr;
  std::string_view type;
  /// Several functions can see it.
  bool isShared = false;
  bool isField = false;
  /// Its type lets a call change its text.
  bool isWritable = false;
  /// The run of code that last set it.
  size_t run = 0;
  /// It had no value before that.
  bool isFirstValue = true;
  /// It holds a string or list that is being put together in place.
  bool isGrowing = false;
  /// The call that may have changed it since.
  std::optional<Span> lentTo;
};

enum class ScopeKind { File, Class, Function, Block };

struct Scope {
  ScopeKind kind = ScopeKind::File;
  Scope* parent = nullptr;
  std::map<std::string, Variable*, std::less<>> names;

  /// In this scope or one around it. Null if there is none.
  Variable* find(std::string_view name);
  /// The innermost scope that is of this kind or a wider one.
  Scope& enclosing(ScopeKind widest);
};

class Variables {
 public:
  explicit Variables(Values& values) : values_(values) {}

  Scope& newScope(ScopeKind kind, Scope* parent) { return scopes_.emplace_back(Scope{kind, parent}); }
  /// Gives the one that the scope has by that name, if it has one.
  Variable& declare(Scope& scope, std::string_view name);
  void set(Variable& variable, const Value* value);

  /// Runs each of `count` alternatives from the same state. Each variable then holds what any may have left.
  void runAlternatives(size_t count, Span span, size_t conditions, const std::function<void(size_t)>& run);

 private:
  /// By the variable's serial.
  using Changes = std::map<size_t, const Value*>;

  const Value* withAppended(const Value* before, const std::vector<const Value*>& outcomes, Span span);

  Values& values_;
  std::deque<Scope> scopes_;
  std::deque<Variable> variables_;
  /// For each alternative that is running, the values that it has replaced.
  std::vector<Changes> replaced_;
};

}  // namespace oclsp::host
