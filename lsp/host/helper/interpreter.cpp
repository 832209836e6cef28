#include "lsp/host/helper/interpreter.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include <fmt/core.h>

#include "base/limits.hpp"
#include "lsp/host/helper/formats.hpp"

namespace oclsp::host {
namespace {

bool isSelf(const Node& node) {
  return node.form == Form::Name && (node.name == "self" || node.name == "this" || node.name == "cls");
}

bool changesItsOperand(const Node& node) {
  return !node.children.empty() && (node.form == Form::Assign || node.form == Form::Increment ||
                                    (node.form == Form::Pointer && node.name == "&"));
}

void addNames(const Node& node, bool onlyChanged, std::multiset<std::string_view>& names) {
  if (onlyChanged ? changesItsOperand(node) : node.form == Form::Name || node.form == Form::Member)
    names.insert(onlyChanged ? node.children.front().name : node.name);
  for (const Node& child : node.children) addNames(child, onlyChanged, names);
}

/// Adds the names for as long as it lives.
class NamesInForce {
 public:
  NamesInForce(std::multiset<std::string_view>& all, const Node& node, bool onlyChanged) : all_(all) {
    addNames(node, onlyChanged, added_);
    all_.insert(added_.begin(), added_.end());
  }
  ~NamesInForce() {
    for (const std::string_view name : added_) {
      if (const auto found = all_.find(name); found != all_.end()) all_.erase(found);
    }
  }

 private:
  std::multiset<std::string_view>& all_;
  std::multiset<std::string_view> added_;
};

const Value* integer(Values& values, int64_t number, Span span) {
  return values.make({ValueKind::Number, span, std::to_string(number)});
}

const Value* numberOf(Values& values, const Node& node) {
  const std::string text = lowercase(replaceAll(replaceAll(node.name, "_", ""), "'", ""));
  const bool isHex = text.starts_with("0x");
  const size_t end = std::min(
      text.find_first_not_of(isHex ? "0123456789abcdef" : "-0123456789.", isHex ? 2 : 0), text.size());
  const std::string digits = text.substr(0, end);
  const std::string suffix = text.substr(end);
  if (suffix.starts_with('e')) return values.unknown(realHint);
  if (contains(digits, ".") || (!isHex && (suffix.starts_with('f') || suffix == "d")))
    return values.make({ValueKind::Number, node.span, digits + (contains(digits, ".") ? "" : ".0")});
  int64_t number = 0;
  const bool isRead =
      std::from_chars(digits.data() + (isHex ? 2 : 0), digits.data() + end, number, isHex ? 16 : 10).ec ==
      std::errc();
  return isRead && (isHex || digits == "0" ? !suffix.starts_with('b') && !suffix.starts_with('o')
                                           : digits[0] != '0')
             ? integer(values, number, node.span)
             : values.unknown(integerHint);
}

bool isNumeric(const Value* value) {
  return value->is(ValueKind::Number) || (value->is(ValueKind::Unknown) && !value->name.empty());
}

const Value* arithmetic(Values& values, const Value* left, std::string_view sign, const Value* right) {
  constexpr int64_t largest = int64_t{1} << 30;
  const int64_t a = Values::integerOf(left).value_or(-1);
  const int64_t b = Values::integerOf(right).value_or(-1);
  if (a >= 0 && b >= 0 && a < largest && b < largest) {
    if (sign == "+" || sign == "-") return integer(values, sign == "+" ? a + b : a - b, left->span);
    if (sign == "*") return integer(values, a * b, left->span);
    if (sign == "<<" && b < 30) return integer(values, a << b, left->span);
  }
  const auto isReal = [](const Value* each) { return each->name == realHint || contains(each->name, "."); };
  if (!isNumeric(left) || !isNumeric(right)) return values.unknown();
  return values.unknown(isReal(left) || isReal(right) ? realHint : integerHint);
}

}  // namespace

Interpreter::Interpreter(Values& values, OpenClModel& model)
    : values_(values),
      model_(model),
      module_(values.module()),
      variables_(values),
      scope_(&variables_.newScope(ScopeKind::File, nullptr)),
      bytesLeftToFollow_(mostPlainCalls * module_.text.size() + limits::mebibyte) {}

void Interpreter::run() {
  survey(module_.root, false);
  evaluate(module_.root);
  // Those that the file does not call come first, since they may call the others.
  for (const bool takesCalled : {false, true}) {
    for (const Node* node : functionsInOrder_) {
      if (functions_[node].calls > 0 || (!takesCalled && called_.contains(node->name))) continue;
      ++run_;
      model_.escape(invoke(functions_[node], nullptr));
    }
  }
}

void Interpreter::survey(const Node& node, bool inFunction) {
  if (node.form == Form::Function) {
    functions_[&node] = {&node, scope_};
    functionsInOrder_.push_back(&node);
    if (const auto [known, isNew] = functionsByName_.emplace(node.name, &node); !isNew)
      known->second = nullptr;
  }
  if (inFunction && node.form == Form::Construct) ++assignments_[node.children.front().name];
  if (node.form == Form::Call) called_.insert(node.children.front().name);
  if (inFunction && changesItsOperand(node)) {
    const Node& target = node.children.front();
    const bool isLocal = module_.language == HostLanguage::Python && target.form == Form::Name;
    if (!isLocal) ++assignments_[target.name];
  }
  if (node.form == Form::Other && module_.spelling(node.span).starts_with("global ")) {
    for (const Node& name : node.children) assignments_[name.name] += 2;
  }
  // OpenCL only reads through these pointers.
  const bool onlyReads = node.form == Form::Call && node.children.front().name.starts_with("clCreateProgram");
  for (const Node& child : node.children)
    survey(child, (inFunction && !onlyReads) || node.form == Form::Function);
}

const Value* Interpreter::evaluate(const Node& node) {
  using enum Form;
  switch (node.form) {
    case Pass:
      return evaluateChildren(node);
    case Block:
      return evaluateIn(ScopeKind::Block, node);
    case Class:
      evaluateIn(ScopeKind::Class, node);
      break;
    case Function:
      functions_[&node].scope = scope_;
      for (const Node& parameter : node.children.front().children) evaluateChildren(parameter);
      break;
    case Branch:
    case Maybe:
      return evaluateBranch(node);
    case Loop:
    case ForEach:
      evaluateLoop(node);
      break;
    case Declare:
      return declare(node);
    case Assign:
    case Increment:
      return evaluateAssignment(node);
    case Return:
      frame_.returned.push_back(evaluateChildren(node));
      return values_.make({ValueKind::Null});
    case Documentation:
      break;
    case Name: {
      if (node.name == "endl") return values_.piece({PieceKind::Replaced, node.span, "\n"});
      if (module_.spelling(node.span).starts_with("std::") &&
          isAmong(node.name, "fixed scientific dec showpoint flush"))
        return values_.make({ValueKind::Text, node.span});
      if (node.name == "NULL") return values_.make({ValueKind::Null});
      // Rust's opencl3 has constants for this option.
      if (node.name.starts_with("CL_STD_") && node.name.size() == 10 && scope_->find(node.name) == nullptr)
        return values_.piece({PieceKind::Replaced, node.span,
                              fmt::format("-cl-std=CL{}.{} ", node.name[7], node.name[9]), "version"});
      const Value* value = valueNamed(node.name);
      return value != nullptr ? value : values_.unknown();
    }
    case Null:
      return values_.make({ValueKind::Null});
    case Number:
      return numberOf(values_, node);
    case Literal:
      return values_.make({.kind = ValueKind::Text, .span = node.span, .pieces = node.pieces});
    case Field:
      return values_.asText(evaluateChildren(node), node.span, module_.spelling(node.children.front().span),
                            conversionIn(node.name));
    case Joined: {
      std::vector<const Value*> parts;
      parts.reserve(node.children.size());
      for (const Node& child : node.children) parts.push_back(values_.asText(evaluate(child), child.span));
      return values_.join(node.span, std::move(parts));
    }
    case Included:
      return values_.make({ValueKind::File, node.span, std::string(node.name)});
    case Binary:
      return evaluateBinary(node);
    case Call:
      return evaluateCall(node);
    case Construct:
      return evaluateConstruction(node);
    case Member:
      return member(node, evaluateChildren(node));
    case Index:
      return evaluateIndex(node);
    case Pointer: {
      const Value* value = evaluateChildren(node);
      // Whoever gets the address may change the number.
      if (node.name == "&" && value->is(ValueKind::Number))
        store(node, values_.choice({value, values_.unknown()}));
      return value;
    }
    case List: {
      std::vector<const Value*> items;
      for (const Node& child : node.children) model_.escape(items.emplace_back(evaluate(child)));
      return values_.make({ValueKind::List, node.span, "", std::move(items)});
    }
    case Pair: {
      const std::string key = values_.constantText(evaluate(node.children.front())).value_or("");
      const Value* value = evaluate(node.children.back());
      model_.escape(value);
      return values_.make({ValueKind::Pair, node.span, key, {value}});
    }
    case SizeOf: {
      const Variable* variable = scope_->find(node.name);
      return values_.make(
          {ValueKind::Type, node.span, std::string(variable != nullptr ? variable->type : node.name)});
    }
    default:
      evaluateChildren(node);
  }
  return values_.unknown();
}

const Value* Interpreter::evaluateChildren(const Node& node) {
  const Value* last = values_.unknown();
  for (const Node& child : node.children) last = evaluate(child);
  return last;
}

const Value* Interpreter::evaluateIn(ScopeKind kind, const Node& node) {
  Scope* const outer = std::exchange(scope_, &variables_.newScope(kind, scope_));
  if (kind == ScopeKind::Class && !node.children.empty()) classes_[node.name] = scope_;
  const Value* value = evaluateChildren(node);
  scope_ = outer;
  return value;
}

const Value* Interpreter::evaluateBranch(const Node& node) {
  const bool isMaybe = node.form == Form::Maybe;
  const Node none;
  const Node& condition = isMaybe ? none : node.children.front();
  evaluate(condition);
  const NamesInForce tested(frame_.tested, condition, false);
  std::vector<const Value*> results;
  const size_t conditions = model_.conditions++;
  variables_.runAlternatives(isMaybe ? 2 : node.children.size() - 1, node.span, conditions,
                             [&](size_t index) {
                               if (!isMaybe) results.push_back(evaluate(node.children[index + 1]));
                               if (isMaybe && index == 0) evaluateChildren(node);
                             });
  model_.conditions = conditions;
  return isMaybe ? values_.unknown() : values_.choice(results, conditions);
}

void Interpreter::evaluateLoop(const Node& node) {
  const NamesInForce stepped(frame_.stepped, node, true);
  Scope* const outer = scope_;
  if (module_.language != HostLanguage::Python) scope_ = &variables_.newScope(ScopeKind::Block, scope_);
  const auto iterate = [&](size_t alternative) {
    if (alternative > 0) return;
    if (node.form == Form::Loop) return void(evaluateChildren(node));
    const Value* sequence = evaluate(node.children[1]);
    std::vector<const Value*> items =
        sequence->isList() ? values_.itemsOf(sequence) : std::vector<const Value*>();
    const Node& pattern = node.children.front();
    std::multiset<std::string_view> names;
    addNames(pattern, false, names);
    if (items.empty() || names.size() > 1)
      items = {sequence->is(ValueKind::File) ? sequence : values_.unknown()};
    // Each item does get its turn, so a condition around the loop does not count.
    for (const std::string_view name : names)
      assign(variables_.declare(*scope_, name), values_.choice(items, model_.conditions));
    evaluate(node.children.back());
  };
  variables_.runAlternatives(2, node.span, model_.conditions, iterate);
  scope_ = outer;
}

const Value* Interpreter::declare(const Node& node) {
  const Value* value = evaluateChildren(node);
  const bool hasValue = !node.children.empty() && node.children.back().span.size() > 0;
  if (!hasValue && (!node.type.empty() || scope_->kind <= ScopeKind::Class))
    value = values_.make({ValueKind::Null});
  if (node.isPointer && Values::integerOf(value) == 0) value = values_.make({ValueKind::Null});
  const bool isReal = node.type == "float" || node.type == "double";
  if (isReal && Values::integerOf(value))
    value = values_.make({ValueKind::Number, value->span, value->name + ".0"});
  Variable& variable = variables_.declare(*scope_, node.name);
  variable.type = node.type;
  const std::string_view spelled = module_.spelling(node.span).substr(0, 80);
  variable.isWritable =
      node.isWritable || contains(spelled, "new StringB") || node.type.starts_with("StringB");
  // An empty string or list is there to be filled.
  variable.isGrowing = module_.language == HostLanguage::Cpp && (value->isString() || value->isList()) &&
                       value->size == 0 && !value->hasFile;
  assign(variable, value);
  return values_.unknown();
}

const Value* Interpreter::evaluateAssignment(const Node& node) {
  const Node& target = node.children.front();
  if (node.form == Form::Increment) {
    const Value* before = evaluate(target);
    const Value* after = arithmetic(values_, before, node.name.substr(1), integer(values_, 1, node.span));
    store(target, after);
    return target.span.begin == node.span.begin ? before : after;
  }
  const Node& source = node.children.back();
  const Value* value = evaluate(source);
  const bool isPlain = node.name.size() < 2;
  if (!isPlain) {
    const Value* before = evaluate(target);
    const bool appends = node.name == "+=" && !before->isList() &&
                         (before->isString() || value->isString()) && module_.language != HostLanguage::C;
    value = appends ? values_.append(before, value, source.span)
                    : combine(before, node.name.substr(0, node.name.size() - 1), source, value, target.span);
  }
  if (target.form == Form::Name || target.form == Form::Member) {
    store(target, value, !isPlain && module_.language == HostLanguage::Cpp);
    return value;
  }
  model_.escape(value);
  if (target.form == Form::Index && !target.children.empty()) return assignElement(target, value), value;
  // Several names at once.
  for (const Node& part : target.children) {
    if (part.form == Form::Name) store(part, values_.unknown());
  }
  return value;
}

void Interpreter::assignElement(const Node& target, const Value* value) {
  const Node& sequence = target.children.front();
  if (variableFor(sequence, false) == nullptr) return;
  const Value* before = load(sequence);
  const int64_t index = Values::integerOf(evaluate(target.children.back())).value_or(-1);
  const bool isEmpty = before->is(ValueKind::Unknown) || before->is(ValueKind::Null);
  std::vector<const Value*> items = before->is(ValueKind::List) ? before->parts : std::vector<const Value*>();
  const bool fits =
      index >= 0 && std::cmp_less_equal(index, items.size()) && value->isString() && value->size != 1;
  if (!fits || !(isEmpty || before->is(ValueKind::List)) ||
      std::ranges::count(items, ValueKind::Pair, &Value::kind) > 0)
    return store(sequence, values_.unknown());
  items.resize(std::max<size_t>(items.size(), index + 1));
  items[index] = value;
  before->isDiscarded = before->isList();
  store(sequence, values_.make({ValueKind::List, target.span, "", std::move(items)}));
}

const Value* Interpreter::evaluateBinary(const Node& node) {
  const size_t firstNew = values_.all().size();
  const Node& first = node.children.front();
  const Value* result = evaluate(first);
  std::vector<const Value*> operands;
  for (size_t index = 1; index < node.children.size(); ++index)
    operands.push_back(evaluate(node.children[index]));
  const bool streams = node.name == "<<" && module_.language == HostLanguage::Cpp &&
                       (result->isString() || std::ranges::any_of(operands, &Value::isString));
  if (streams && (first.form == Form::Call || isAmong(first.name, "cout cerr clog"))) {
    for (const Value* operand : operands)
      operand->isDiscarded = operand->isDiscarded || operand->serial >= firstNew;
    return values_.unknown();
  }
  for (size_t index = 1; index < node.children.size(); ++index) {
    const Node& operand = node.children[index];
    const Value* before = result;
    result = streams ? values_.append(result, operands[index - 1], operand.span)
                     : combine(result, node.name, operand, operands[index - 1],
                               {node.span.begin, node.children[index - 1].span.end});
    if (index > 1 && before != result) before->isDiscarded = true;
  }
  if (streams) store(first, result, true);
  return result;
}

const Value* Interpreter::combine(const Value* left, std::string_view sign, const Node& right,
                                  const Value* value, Span leftSpan) {
  if (sign == "%" && left->isString() && module_.language == HostLanguage::Python)
    return evaluatePercent(*this, left, right, value);
  // Python's `Path(folder) / "blur.cl"`.
  if (sign == "/" && value->isString()) return value;
  if (sign != "+" || module_.language == HostLanguage::C) return arithmetic(values_, left, sign, value);
  if (left->isList() || value->isList())
    return values_.make({ValueKind::JoinedList, leftSpan, "", {left, value}});
  if (!left->isString() && !value->isString()) return arithmetic(values_, left, sign, value);
  return values_.join({leftSpan.begin, right.span.end},
                      {values_.asText(left, leftSpan), values_.asText(value, right.span)});
}

const Value* Interpreter::evaluateIndex(const Node& node) {
  if (node.children.size() != 2) return evaluateChildren(node), values_.unknown();
  const Value* sequence = evaluate(node.children.front());
  const Value* key = evaluate(node.children.back());
  if (!sequence->isList()) return sequence->is(ValueKind::File) ? sequence : values_.unknown();
  std::vector<const Value*> items = values_.itemsOf(sequence);
  const std::optional<std::string> name = values_.constantText(key);
  for (const Value*& item : items) {
    if (item->is(ValueKind::Pair) && item->name == name) return item->parts.front();
    if (item->is(ValueKind::Pair)) item = item->parts.front();
  }
  const int64_t index = sequence->is(ValueKind::List) ? Values::integerOf(key).value_or(-1) : -1;
  if (index >= 0 && std::cmp_less(index, items.size())) return items[index];
  items.push_back(values_.unknown());
  return values_.choice(items);
}

const Value* Interpreter::member(const Node& node, const Value* object) {
  if (node.name == "NewLine" || node.name == "linesep")
    return values_.piece({PieceKind::Replaced, node.span, "\n"});
  if (Variable* variable = variableFor(node, false)) return read(*variable, node.name);
  const Value* known = model_.member(node, object);
  return known != nullptr ? known : values_.unknown();
}

const Value* Interpreter::valueNamed(std::string_view name) {
  Variable* variable = scope_->find(name);
  return variable != nullptr ? read(*variable, name) : nullptr;
}

Variable* Interpreter::variableFor(const Node& node, bool creates) {
  Scope* scope = scope_;
  std::string_view name = node.name;
  if (node.form == Form::Member) {
    const Node& object = node.children.front();
    const auto owner = object.form == Form::Name ? classes_.find(object.name) : classes_.end();
    // C# has no node for `this`.
    const bool isOwn = isSelf(object) || module_.spelling(object.span) == "this";
    scope = owner != classes_.end() ? owner->second
                                    : &scope_->enclosing(isOwn ? ScopeKind::Class : ScopeKind::File);
    if (!isOwn && owner == classes_.end()) name = module_.spelling(node.span);
    return creates || scope->names.contains(name) ? &variables_.declare(*scope, name) : nullptr;
  }
  if (node.form != Form::Name) return nullptr;
  if (creates && module_.language == HostLanguage::Python)
    return &variables_.declare(scope->enclosing(ScopeKind::Function), name);
  Variable* variable = scope->find(name);
  return variable != nullptr || !creates ? variable
                                         : &variables_.declare(scope->enclosing(ScopeKind::Class), name);
}

const Value* Interpreter::read(Variable& variable, std::string_view name) {
  if (variable.value == nullptr) return values_.unknown();
  if (const std::optional<Span> call = std::exchange(variable.lentTo, std::nullopt)) {
    const Value* added = values_.piece({PieceKind::Unknown, *call});
    variables_.set(variable, values_.append(variable.value, values_.doubtful(added), *call));
  }
  const Value* value = variable.value;
  if (value->is(ValueKind::Number) && frame_.stepped.contains(name)) return values_.unknown(integerHint);
  // A field's empty text or options are often a default, which a subclass or the object's user replaces.
  const bool mayBeDefault = variable.isField && (value->isString() || value->isList()) && !value->hasFile &&
                            (value->size == 0 || module_.spelling(value->span).find("\"-") < 3);
  if (mayBeDefault) value = values_.doubtful(value);
  const auto assigned = assignments_.find(name);
  const bool mayBeOutdated = variable.isShared && variable.run != run_ && assigned != assignments_.end() &&
                             (assigned->second != 1 || variable.run == 0 || !variable.isFirstValue);
  // The code may be there for other values than the one that is known.
  const bool mayBeExcluded =
      frame_.tested.contains(name) &&
      (value->is(ValueKind::Number) || (value->is(ValueKind::Text) && value->size < 32));
  return mayBeOutdated || mayBeExcluded ? values_.choice({value, values_.unknown()}) : value;
}

void Interpreter::assign(Variable& variable, const Value* value) {
  const Value* before = variable.value;
  variable.isFirstValue = before == nullptr || before->is(ValueKind::Null) || before->is(ValueKind::Unknown);
  variable.run = run_;
  variable.lentTo.reset();
  if (variable.isShared && callDepth_ > 0) model_.escape(value);
  variables_.set(variable, value);
}

void Interpreter::store(const Node& target, const Value* value, bool inPlace) {
  const Node& node = targetIn(target);
  Variable* variable = inPlace ? variableFor(node, false) : nullptr;
  if (variable == nullptr) variable = variableFor(node, true);
  if (variable == nullptr) return;
  variable->isGrowing = inPlace && (value->isString() || value->isList());
  assign(*variable, value);
}

bool Interpreter::isWritable(const Node& target) {
  const Variable* variable = variableFor(targetIn(target), false);
  if (variable == nullptr || variable->value == nullptr) return false;
  const bool sharesLists = module_.language != HostLanguage::C && module_.language != HostLanguage::Cpp &&
                           module_.language != HostLanguage::Rust;
  return variable->isWritable || variable->isGrowing || (sharesLists && variable->value->isList());
}

const Value* Interpreter::load(const Node& target) {
  Variable* variable = variableFor(targetIn(target), false);
  return variable != nullptr ? read(*variable, targetIn(target).name) : values_.unknown();
}

}  // namespace oclsp::host
