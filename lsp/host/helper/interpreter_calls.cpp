// Calls: of the file's own functions, which are followed, and of others, which may change their arguments.
#include <algorithm>
#include <utility>

#include "lsp/host/helper/interpreter.hpp"
#include "lsp/host/helper/lowering.hpp"

namespace oclsp::host {
namespace {

constexpr size_t deepestCall = 8;

bool decidesWhatIsBuilt(const Value* argument) {
  return argument->isString() || mayBe(argument, ValueKind::Program) || mayBe(argument, ValueKind::Kernel);
}

/// Whether the function works on its caller's variable, and not on a copy.
bool takesByReference(const Module& module, const Node& parameter) {
  const std::string_view spelled = module.spelling(parameter.span);
  if (module.language == HostLanguage::Rust) return contains(spelled, "&mut");
  if (module.language != HostLanguage::C && module.language != HostLanguage::Cpp) return true;
  return spelled.find_first_of("&*[") != npos && findWord(spelled, "const") == npos;
}

bool printsItsArguments(const Call& call) {
  return call.isOneOf(
             "print println eprintln printf fprintf puts fputs perror panic WriteLine log debug info warn "
             "warning error Log") ||
         call.name.ends_with("Exception") || call.name.ends_with("Error") || call.name.ends_with("_error");
}

}  // namespace

const Value* Interpreter::evaluateCall(const Node& node) {
  const size_t firstNew = values_.all().size();
  const Node& callee = node.children.front();
  Call call{node, callee.name, module_.spelling(callee.span)};
  if (callee.form == Form::Member) call.receiver = evaluateChildren(callee);
  call.function = call.receiver != nullptr ? member(callee, call.receiver) : evaluate(callee);
  for (size_t index = 1; index < node.children.size(); ++index) {
    const Node& argument = node.children[index];
    const bool isKeyword = argument.form == Form::Pair ||
                           (argument.form == Form::Assign && module_.language == HostLanguage::Rust);
    const Node& given = isKeyword ? argument.children.back() : argument;
    const Value* value = given.form == Form::Spread ? evaluateChildren(given) : evaluate(given);
    call.hasSpread = call.hasSpread || given.form == Form::Spread;
    (isKeyword ? call.keywords[argument.children.front().name] : call.positional.emplace_back()) = {&given,
                                                                                                    value};
  }

  // These construct an object whose type is named elsewhere.
  const Variable* field = node.form == Form::Construct ? scope_->find(callee.name) : nullptr;
  if (field != nullptr) call.callee = field->type;
  if (call.isOneOf("make_unique make_shared")) call.callee = call.callee.substr(call.callee.find('<') + 1);
  if (call.callee != module_.spelling(callee.span))
    call.name = lastNameIn(call.callee.substr(0, call.callee.find('>')));

  if (FunctionDefinition* function = functionFor(call)) {
    const Value* result = invoke(*function, &call);
    fillOutputs(call, model_.fileGivenTo(call));
    // A method that gives no text is there to be overridden.
    return call.receiver != nullptr && result->size == 0 ? values_.doubtful(result) : result;
  }
  if (const Value* value = model_.call(call)) return value;
  if (const Value* value = evaluateStringCall(*this, call)) return value;
  if (!printsItsArguments(call)) return callUnknown(call);
  for (size_t index = firstNew; index < values_.all().size(); ++index) {
    const Value& value = values_.all()[index];
    value.isDiscarded = value.isDiscarded || node.span.covers(value.span);
  }
  return values_.unknown();
}

const Value* Interpreter::evaluateConstruction(const Node& node) {
  const Value* value = node.children.size() == 2 ? evaluate(node.children.back()) : evaluateCall(node);
  // A parameter often has the name of the field that it fills.
  Scope& owner = scope_->enclosing(ScopeKind::Class);
  assign(variables_.declare(owner, node.children.front().name), value);
  return values_.unknown();
}

Interpreter::FunctionDefinition* Interpreter::functionFor(const Call& call) {
  const Node& callee = call.node.children.front();
  const auto found = functionsByName_.find(call.name);
  if (found == functionsByName_.end() || found->second == nullptr) return nullptr;
  // What qualifies the name must be this file's own.
  std::string_view owner = trim(call.callee.substr(0, call.nameSpan().begin - callee.span.begin));
  owner = owner.substr(0, owner.find_first_of(".:-"));
  const bool isOwn = owner.empty() ? !contains(call.callee, "::")
                                   : (isAmong(owner, "self Self this cls") || classes_.contains(owner)) &&
                                         call.callee.size() <= owner.size() + 2 + call.name.size();
  FunctionDefinition& function = functions_[found->second];
  if (!isOwn || function.isRunning) return nullptr;
  const bool matters = std::ranges::any_of(call.positional, decidesWhatIsBuilt, &CallArgument::value);
  const size_t cost = function.node->span.size();
  if (callDepth_ >= deepestCall || cost > bytesLeftToFollow_ ||
      (function.calls >= mostPlainCalls && !matters)) {
    ++run_;
    return nullptr;
  }
  bytesLeftToFollow_ -= cost;
  return &function;
}

const Value* Interpreter::invoke(FunctionDefinition& function, const Call* call) {
  Scope& scope = variables_.newScope(ScopeKind::Function, function.scope);
  const std::vector<Node>& parameters = function.node->children.front().children;
  bool hasArguments = false;
  for (size_t index = 0; index < parameters.size(); ++index) {
    const std::string_view name = parameters[index].name;
    const Value* value = call != nullptr && !call->hasSpread ? call->argument(index, name) : nullptr;
    const Node* passed =
        value != nullptr && index < call->positional.size() ? call->positional[index].node : nullptr;
    hasArguments = hasArguments || (value != nullptr && decidesWhatIsBuilt(value));
    const bool isVariable = passed != nullptr && passed->form != Form::Call && passed->form != Form::Binary;
    if (isVariable && (value->isString() || value->isList()) && isWritable(*passed) &&
        takesByReference(module_, parameters[index])) {
      scope.names[std::string(name)] = variableFor(targetIn(*passed), false);
    } else {
      variables_.declare(scope, name).value = value != nullptr ? value : values_.unknown();
    }
  }
  Scope* const outerScope = std::exchange(scope_, &scope);
  Frame outerFrame = std::exchange(frame_, {});
  const bool wasSpecial = std::exchange(model_.isOneCallOfMany, model_.isOneCallOfMany || hasArguments);
  ++function.calls;
  ++callDepth_;
  function.isRunning = true;
  evaluate(function.node->children.back());
  function.isRunning = false;
  --callDepth_;
  model_.isOneCallOfMany = wasSpecial;
  scope_ = outerScope;
  const Value* result = values_.choice(std::exchange(frame_, std::move(outerFrame)).returned);
  // A function that reads a file fills its result in ways that are not followed.
  const bool isVague = std::ranges::all_of(result->alternatives(), [](const Value* each) {
    return each->is(ValueKind::Unknown) || each->is(ValueKind::Null);
  });
  const Value* file = isVague && call != nullptr ? model_.fileGivenTo(*call) : nullptr;
  return file != nullptr ? file : isVague ? values_.unknown() : result;
}

/// What a call that reads `file` writes into, such as a buffer, is taken to hold that file.
void Interpreter::fillOutputs(const Call& call, const Value* file) {
  const bool reads = call.isOneOf("fread read getline fgets read_to_string");
  for (const auto& [node, value] : call.positional) {
    const bool isEmpty =
        value->size == 0 && !value->is(ValueKind::Program) && !mayBe(value, ValueKind::Number);
    Variable* variable = variableFor(targetIn(*node), false);
    if (file != nullptr && variable != nullptr && isEmpty && (reads || node->form == Form::Pointer))
      assign(*variable, file);
  }
}

const Value* Interpreter::callUnknown(const Call& call) {
  const Value* file = model_.fileGivenTo(call);
  if (call.receiver != nullptr) {
    model_.escape(call.receiver);
    if (!call.isOneOf("empty isEmpty is_empty find substr begin end at compare contains back front get items "
                      "keys values"))
      lend(call.node, call.node.span);
  }
  for (const auto& [keyword, argument] : call.keywords) model_.escape(argument.value);
  for (const auto& [node, value] : call.positional) {
    model_.escape(value);
    if (node->form != Form::Call && node->form != Form::Binary) lend(*node, call.node.span);
  }
  fillOutputs(call, file);
  return file != nullptr ? file : values_.unknown();
}

/// The call is likely to add to a string that is being put together, and might change any other.
void Interpreter::lend(const Node& target, Span call) {
  if (!isWritable(target)) return;
  Variable& variable = *variableFor(targetIn(target), false);
  if (variable.isGrowing) {
    variable.lentTo = call;
  } else if (const Value* changed = values_.doubtful(variable.value); changed != variable.value) {
    variables_.set(variable, changed);
  }
}

}  // namespace oclsp::host
