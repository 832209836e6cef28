#include "lsp/host/helper/clue_flow.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/strings.hpp"
#include "lsp/host/helper/source_clues.hpp"

namespace oclsp::host {
namespace {

/// Of the clues in one expression or variable.
constexpr size_t mostCarried = 200;
constexpr Span everywhere{0, npos};
constexpr Span nowhere{npos, npos};

struct Carried {
  size_t clue = 0;
  /// The code in which it is sure to be there.
  Span sureIn = everywhere;
  /// It is one item of a list, taken by itself.
  bool isPicked = false;
  /// It has been through a call, and so may be a file's text and no longer its name.
  bool mayBeRead = false;
};

using Flow = std::vector<Carried>;

bool speaksOfMacros(std::string_view name) {
  const std::string small = lowercase(name);
  return contains(small, "define") || contains(small, "macro") || small.ends_with("_def") ||
         small.ends_with("defs");
}

class ClueFollower {
 public:
  ClueFollower(const Module& module, std::vector<OptionClue> options, const OptionMakers& makers)
      : module_(module), options_(std::move(options)), makers_(makers) {
    for (const OptionClue& option : options_) found_.clues.push_back(option.clue);
  }

  BuildClues follow() && {
    // The first pass learns what the functions and fields give, which may be used before they are defined.
    visit(module_.root);
    meetings_.clear();
    found_.meetings.clear();
    found_.joins.clear();
    visit(module_.root);
    std::erase_if(found_.joins, [&](const ClueMeeting& join) {
      return std::ranges::count_if(join.all, [&](size_t clue) { return builtAlone_.contains(clue); }) > 1;
    });
    return std::move(found_);
  }

 private:
  struct Slot {
    Flow flow;
    /// The branch in which it was last set.
    Span setIn = everywhere;
    /// If it holds a number or a word.
    std::string constant;
    /// It began as a literal, or empty, so nothing unseen is in it.
    bool isPlain = false;
  };

  ClueKind kindOf(const Carried& item) const { return found_.clues[item.clue].kind; }
  bool has(const Flow& flow, ClueKind kind) const {
    return std::ranges::any_of(flow, [&](const Carried& item) { return kindOf(item) == kind; });
  }
  bool hasFile(const Flow& flow) const {
    return has(flow, ClueKind::File) || has(flow, ClueKind::Variable) || has(flow, ClueKind::AnyFile);
  }
  bool hasSource(const Flow& flow) const {
    return std::ranges::any_of(flow, [&](const Carried& item) { return found_.clues[item.clue].isSource(); });
  }

  Flow note(const std::optional<Clue>& clue) {
    if (!clue) return {};
    const auto [known, isNew] = indexes_.try_emplace({clue->span, clue->kind}, found_.clues.size());
    if (isNew) found_.clues.push_back(*clue);
    return {{known->second}};
  }

  /// A library may turn the keys into macros, out of sight, if they are given to something that is so named.
  void noteIfMacros(const Node& named, const Flow& flow) {
    if (speaksOfMacros(named.name) && (has(flow, ClueKind::Key) || has(flow, ClueKind::Word)))
      note(Clue{ClueKind::MacroPattern, named.span});
  }

  /// The clue for what `before` holds, if that has no source and the text of a file comes behind it.
  Flow unseenIn(const Node& before, const Flow& its, const Flow& behind) {
    const auto isText = [&](const Carried& item) {
      return kindOf(item) == ClueKind::Variable || (kindOf(item) == ClueKind::File && item.mayBeRead);
    };
    const bool isUnknown =
        before.form == Form::Name || before.form == Form::Member || before.form == Form::Call;
    return isUnknown && !hasFile(its) && !has(its, ClueKind::Text) && !has(its, ClueKind::Macro) &&
                   std::ranges::any_of(behind, isText)
               ? note(Clue{ClueKind::Unseen, before.span})
               : Flow();
  }

  /// Words are many and tell the least, so they give way first.
  void merge(Flow& flow, const Flow& more) const {
    if (flow.empty()) return void(flow = more);
    for (const Carried& item : more) {
      if (std::ranges::count(flow, item.clue, &Carried::clue) > 0) continue;
      if (flow.size() == mostCarried) {
        const auto word =
            std::ranges::find(flow, ClueKind::Word, [&](const Carried& each) { return kindOf(each); });
        flow.erase(word == flow.end() ? flow.begin() : word);
      }
      flow.push_back(item);
    }
  }

  static Flow sureOnlyIn(Flow flow, Span code) {
    for (Carried& item : flow) {
      if (code == nowhere || item.sureIn.covers(code)) item.sureIn = code;
    }
    return flow;
  }

  static Flow picked(Flow flow, bool isPicked) {
    for (Carried& item : flow) item.isPicked = isPicked;
    return flow;
  }

  Flow visit(const Node& node) {
    using enum Form;
    switch (node.form) {
      case Documentation:
        return {};
      case Literal:
      case Included: {
        Flow flow = optionsAt(node.span);
        merge(flow, note(sourceInLiteral(module_, node)));
        for (const Clue& included : includesInLiteral(module_, node)) merge(flow, note(included));
        if (flow.size() > 1 && hasFile(flow)) noteJoin(flow, node.span);
        const bool isUnderIf = !node.pieces.empty() && node.pieces.front().kind == PieceKind::Branch;
        return isUnderIf ? sureOnlyIn(flow, nowhere) : flow;
      }
      case Name:
      case Member:
        return read(node);
      case Function:
        visitFunction(node);
        return {};
      case Return:
        merge(returned_, sureOnlyIn(visitAll(node), branch_));
        return {};
      case Branch:
      case Maybe:
        return visitBranches(node);
      case Loop:
      case ForEach:
        return visitLoop(node);
      case Declare:
        variables_[node.name] = {visitAll(node), branch_,
                                 node.children.empty() ? "" : constantIn(node.children.back()),
                                 node.children.empty() || node.children.back().form == Literal};
        noteIfMacros(node, variables_[node.name].flow);
        return {};
      case Assign:
        return visitAssignment(node);
      case Call:
      case Construct:
        return visitCall(node);
      case Index:
        return picked(sureOnlyIn(visitAll(node), nowhere), true);
      case Pair:
        return visitPair(node);
      case List:
      case Joined:
      case Binary:
        return visitSequence(node);
      case Block:
      case Class:
        visitAll(node);
        return {};
      default:
        return visitAll(node);
    }
  }

  Flow visitAll(const Node& node) {
    Flow flow = node.form == Form::Field ? optionsAt(node.span) : Flow();
    for (const Node& child : node.children) merge(flow, visit(child));
    return flow;
  }

  Flow optionsAt(Span span) const {
    const auto begin = [](const OptionClue& option) { return option.clue.span.begin; };
    Flow flow;
    for (auto each = std::ranges::lower_bound(options_, span.begin, {}, begin);
         each != options_.end() && begin(*each) < span.end && flow.size() < mostCarried; ++each)
      flow.push_back(
          {static_cast<size_t>(each - options_.begin()), each->isConditional ? nowhere : everywhere});
    return flow;
  }

  /// Fields are told apart by their names alone.
  Flow read(const Node& node) {
    Flow flow = optionsAt(node.span);
    const auto variable = variables_.find(node.name);
    const bool hasValue = variable != variables_.end() && !variable->second.flow.empty();
    merge(flow, hasValue ? variable->second.flow : note(sourceInVariable(module_, node)));
    if (!hasValue) merge(flow, visitAll(node));
    return flow;
  }

  std::string constantIn(const Node& node) const {
    if (node.form == Form::Number) return std::string(node.name);
    if (node.form == Form::Name && variables_.contains(node.name)) return variables_.at(node.name).constant;
    const std::string text = literalText(module_, node).value_or("");
    return std::ranges::all_of(text, isIdentifierChar) ? text : "";
  }

  void assign(std::string_view name, const Flow& flow) {
    Slot& slot = variables_[name];
    if (branch_.covers(slot.setIn) || !function_.covers(slot.setIn)) slot = {{}, branch_};
    merge(slot.flow, sureOnlyIn(flow, branch_ == function_ ? everywhere : branch_));
  }

  Flow append(const Node& target, const Flow& flow) {
    Slot& slot = variables_[targetIn(target).name];
    noteIfMacros(targetIn(target), flow);
    if (!slot.isPlain) merge(slot.flow, unseenIn(target, slot.flow, flow));
    const bool joins = hasSource(slot.flow) || (loops_ > 0 && has(flow, ClueKind::AnyFile));
    merge(slot.flow, picked(sureOnlyIn(flow, branch_ == function_ ? everywhere : branch_), false));
    if (joins && hasSource(flow)) noteJoin(slot.flow, target.span);
    return slot.flow;
  }

  /// Of the items that are picked from a list, each is joined to the rest by itself.
  void noteJoin(Flow flow, Span at) {
    if (has(flow, ClueKind::Build)) return;
    std::erase_if(flow, [&](const Carried& item) { return !found_.clues[item.clue].isSource(); });
    Flow turns;
    std::ranges::copy_if(flow, std::back_inserter(turns), [&](const Carried& item) {
      return item.isPicked && kindOf(item) != ClueKind::Word;
    });
    turns.resize(std::max<size_t>(turns.size(), 1));
    for (const Carried& turn : turns) {
      ClueMeeting join;
      for (const Carried& item : flow) {
        if (item.isPicked && kindOf(item) != ClueKind::Word && item.clue != turn.clue) continue;
        join.all.push_back(item.clue);
        if (item.isPicked || !item.sureIn.covers(at)) join.conditional.push_back(item.clue);
      }
      // A string that grows is one join.
      while (!found_.joins.empty() && !std::ranges::search(join.all, found_.joins.back().all).empty())
        found_.joins.pop_back();
      if (!join.all.empty()) found_.joins.push_back(std::move(join));
    }
  }

  void noteMeeting(const Flow& flow, Span at) {
    ClueMeeting meeting;
    bool hasOption = false;
    for (const Carried& item : flow) {
      meeting.all.push_back(item.clue);
      if (!item.sureIn.covers(at)) meeting.conditional.push_back(item.clue);
      hasOption = hasOption ||
                  (found_.clues[item.clue].isOption() && (kindOf(item) != ClueKind::Key || hasFile(flow)));
    }
    if (((hasOption && hasSource(flow)) || has(flow, ClueKind::Build)) && meetings_.insert(meeting).second)
      found_.meetings.push_back(std::move(meeting));
  }

  void visitFunction(const Node& node) {
    for (const Node& parameter : node.children.front().children)
      variables_[parameter.name] = {sureOnlyIn(visitAll(parameter), nowhere), node.span};
    const std::pair outer(std::exchange(branch_, node.span), std::exchange(function_, node.span));
    Flow before = std::exchange(returned_, {});
    visit(node.children.back());
    Flow& result = functions_[node.name] = std::exchange(returned_, std::move(before));
    for (Carried& item : result) item.sureIn = item.sureIn.covers(node.span) ? everywhere : nowhere;
    std::tie(branch_, function_) = outer;
  }

  Flow visitBranches(const Node& node) {
    const Span outer = branch_;
    Flow flow;
    if (node.form == Form::Branch) visit(node.children.front());
    for (const Node& child : std::span(node.children).subspan(node.form == Form::Branch ? 1 : 0)) {
      branch_ = node.form == Form::Branch ? child.span : node.span;
      merge(flow, sureOnlyIn(visit(child), branch_));
    }
    branch_ = outer;
    return flow;
  }

  Flow visitLoop(const Node& node) {
    ++loops_;
    const auto bind = [&](const Node& head) {
      const Slot item{picked(visit(head.children[1]), true), branch_};
      variables_[head.children.front().name] = item;
      for (const Node& name : head.children.front().children) variables_[name.name] = item;
    };
    if (node.form == Form::ForEach) bind(node);
    // Python's comprehensions have their heads last.
    for (const Node& part : node.children) {
      if (part.form == Form::Other && part.children.size() == 2 &&
          module_.spelling(part.span).starts_with("for "))
        bind(part);
    }
    Flow flow = node.form == Form::ForEach ? visit(node.children.back()) : visitAll(node);
    --loops_;
    return flow;
  }

  Flow visitAssignment(const Node& node) {
    const Node& target = node.children.front();
    const Node& source = node.children.back();
    Flow flow = visit(source);
    if (target.form == Form::Index && !target.children.empty()) {
      merge(flow, keyIn(target.children.back(), &source, ClueKind::Key));
      return append(target.children.front(), flow);
    }
    if (node.name.size() > 1) return append(target, flow);
    assign(target.name, flow);
    variables_[target.name].constant = constantIn(source);
    variables_[target.name].isPlain = source.form == Form::Literal || source.form == Form::List;
    noteIfMacros(target, flow);
    return flow;
  }

  /// `value` is null for a name that stands alone.
  Flow namedValue(ClueKind kind, Span at, std::string name, const Node* value) {
    if (value == nullptr && kind == ClueKind::Replaced)
      return note(Clue{kind, at, std::move(name), "", true});
    const std::string constant = value != nullptr ? constantIn(*value) : "1";
    const bool isComputed = value != nullptr && (constant.empty() || value->form == Form::Name);
    return note(Clue{kind, at, std::move(name), constant, isComputed});
  }

  Flow keyIn(const Node& key, const Node* value, ClueKind kind) {
    std::string name = literalText(module_, key).value_or("");
    // The value of a macro with parameters, as in `defines["MAX(a, b)"]`, is of no use without them.
    if (const size_t open = name.find('('); kind == ClueKind::Key && open != npos && name.ends_with(')')) {
      name.resize(open);
      return isIdentifier(name) && isInCapitals(name) ? note(Clue{kind, key.span, name, "", true}) : Flow();
    }
    constexpr size_t longestMark = 64;
    return (kind == ClueKind::Replaced ? !name.empty() && name.size() < longestMark : isIdentifier(name))
               ? namedValue(kind, key.span, std::move(name), value)
               : Flow();
  }

  Flow visitPair(const Node& node) {
    const Node& key = node.children.front();
    Flow flow = key.form == Form::Name
                    ? namedValue(ClueKind::Key, key.span, std::string(key.name), &node.children.back())
                    : keyIn(key, &node.children.back(), ClueKind::Key);
    if (key.form != Form::Name) merge(flow, visit(key));
    merge(flow, visit(node.children.back()));
    noteIfMacros(key, flow);
    return flow;
  }

  /// The first of some items or arguments may be a key, and so may any in capitals.
  Flow keysAmong(std::span<const Node> items, ClueKind kind) {
    Flow flow;
    for (size_t index = 0; index < items.size(); ++index) {
      const Node* value = index + 1 < items.size() && items.size() <= 3 ? &items[index + 1] : nullptr;
      if (index == 0 || isInCapitals(module_.spelling(items[index].span).substr(0, mostCarried)))
        merge(flow, keyIn(items[index], value, index == 0 ? kind : ClueKind::Key));
    }
    return flow;
  }

  Flow visitSequence(const Node& node) {
    if (node.name == "<<" && module_.language == HostLanguage::Cpp) {
      for (const Node& child : std::span(node.children).subspan(1))
        append(node.children.front(), visit(child));
      return {};
    }
    const bool isList = node.form == Form::List;
    Flow flow = isList ? keysAmong(node.children, ClueKind::Key) : Flow();
    size_t sources = 0;
    bool isTable = false;
    for (const Node& child : node.children) {
      const Flow part = visit(child);
      const Flow unseen = node.name == "+" && &child != node.children.data()
                              ? unseenIn(node.children.front(), flow, part)
                              : Flow();
      merge(flow, unseen);
      sources += unseen.size();
      sources += hasSource(part) && child.form != Form::Pair ? 1 : 0;
      isTable = isTable || ((child.form == Form::List || child.form == Form::Pair) && hasFile(part) &&
                            has(part, ClueKind::Macro) && node.children.size() > 1);
      merge(flow, part);
    }
    if (node.name == "==" || node.name == "!=") noteCompared(node);
    if (isTable) return sureOnlyIn(flow, nowhere);
    if (sources > 1) noteJoin(flow, node.span);
    if (isList && hasFile(flow) && sources == 1) noteMeeting(flow, node.span);
    return flow;
  }

  /// A `-D` that a string is compared with shows that the macro is passed, but not with which value.
  void noteCompared(const Node& comparison) {
    for (const Node& operand : comparison.children) {
      for (const Carried& item : operand.form == Form::Literal ? optionsAt(operand.span) : Flow()) {
        Clue& clue = found_.clues[item.clue];
        if (clue.kind == ClueKind::Macro) clue = {clue.kind, clue.span, clue.name, "", true};
      }
    }
  }

  Flow visitCall(const Node& node) {
    const Node& callee = node.children.front();
    const std::span<const Node> arguments = std::span(node.children).subspan(1);
    const std::string name = lowercase(callee.name);

    if (const auto maker = makers_.find(callee.name); maker != makers_.end() && !arguments.empty()) {
      const Node& first = arguments.front();
      return namedValue(ClueKind::Macro, first.span, std::string(trim(module_.spelling(first.span))),
                        maker->second ? &arguments.back() : nullptr);
    }
    const Node* receiver =
        callee.form == Form::Member && !callee.children.empty() ? &callee.children.front() : nullptr;
    const bool appends = isAmong(name,
                                 "append appendline appendformat push push_back emplace_back push_str add "
                                 "addall addrange extend insert emplace put update write endswith");
    // Other functions that print into an argument, as into a stream or a growing string, add to it.
    const bool overwrites = contains(name, "sprintf") || contains(name, "snprintf") || name.ends_with("cpy");
    const bool extends = (name.ends_with("cat") && name.starts_with("str")) || name.ends_with("printf");
    const bool writes = (overwrites || extends) && arguments.size() > 1 && name != "fprintf" &&
                        arguments.front().form != Form::Literal && arguments.front().form != Form::Joined;

    Flow flow = receiver != nullptr && !appends ? visit(*receiver) : Flow();
    merge(flow, keysAmong(arguments, name.starts_with("replace") || name == "regex" ? ClueKind::Replaced
                                                                                    : ClueKind::Key));
    size_t files = 0;
    for (const Node& argument : arguments.subspan(writes ? 1 : 0)) {
      const Flow part = visit(argument);
      files += hasFile(part) ? 1 : 0;
      merge(flow, part);
    }
    if (files > 1 || name == "cat" || (isAmong(name, "join concat") && has(flow, ClueKind::AnyFile)))
      noteJoin(flow, node.span);
    if (isAmong(name, "join concat")) flow = picked(flow, false);
    if (receiver != nullptr && appends) {
      // In a chain of such calls the earlier ones come first.
      Flow before = receiver->form == Form::Call ? visit(*receiver) : Flow();
      if (targetIn(*receiver).form != Form::Call) return append(*receiver, flow);
      // No variable holds the text, as in `read(name).append(more)`.
      merge(before, flow);
      if (hasSource(flow)) noteJoin(before, node.span);
      return before;
    }
    if (writes) return write(arguments.front(), flow, overwrites), Flow();

    noteIfMacros(callee, flow);
    for (Carried& item : flow) item.mayBeRead = true;
    const Flow given = flow;
    if (const auto function = functions_.find(callee.name); function != functions_.end())
      merge(flow, function->second);
    const std::string_view spelled = module_.spelling(callee.span);
    if (buildsProgram(callee.name) || spelled.ends_with("Program>"))
      merge(flow, note(Clue{ClueKind::Build, callee.span}));
    noteMeeting(flow, node.span);
    if (has(flow, ClueKind::Build)) {
      noteBuild(flow, given);
    } else {
      fillArguments(name, arguments, flow);
    }
    if (node.form == Form::Construct) assign(callee.name, flow);
    return flow;
  }

  void write(const Node& buffer, const Flow& flow, bool overwrites) {
    const bool isStart = buffer.form == Form::Name || buffer.form == Form::Member ||
                         (buffer.form == Form::Pointer && !module_.spelling(buffer.span).ends_with(']'));
    if (overwrites && isStart) return assign(targetIn(buffer).name, flow);
    append(buffer, flow);
  }

  /// A function that builds what it is given passes on to its callers the options that it adds.
  void noteBuild(const Flow& flow, const Flow& given) {
    for (const Carried& item : given) {
      if (item.isPicked) builtAlone_.insert(item.clue);
    }
    for (const Carried& item : function_ != everywhere ? flow : Flow()) {
      if (kindOf(item) == ClueKind::Build || !hasFile(flow)) merge(returned_, {item});
    }
  }

  /// A call that reads a file may put it into an argument, and one that adds an option into its first.
  void fillArguments(std::string_view function, std::span<const Node> arguments, const Flow& flow) {
    const bool reads = isAmong(function, "fread read getline fgets");
    for (const Node& argument : hasFile(flow) ? arguments : std::span<const Node>()) {
      if (argument.form == Form::Pointer || (reads && !hasFile(visit(argument))))
        assign(targetIn(argument).name, flow);
    }
    if (hasFile(flow) || arguments.size() < 2 || arguments[1].form != Form::Literal) return;
    if (contains(lowercase(targetIn(arguments.front()).name), "opt")) append(arguments.front(), flow);
    // One that is given a name and the address of some OpenCL C most likely adds a declaration of that name.
    const std::string name = literalText(module_, arguments[1]).value_or("");
    if (arguments.front().form == Form::Pointer && has(flow, ClueKind::Text) && isIdentifier(name))
      append(arguments.front(), namedValue(ClueKind::Replaced, arguments[1].span, name, nullptr));
  }

  const Module& module_;
  /// They are the first of the clues too.
  const std::vector<OptionClue> options_;
  const OptionMakers& makers_;
  BuildClues found_;
  std::map<std::pair<Span, ClueKind>, size_t> indexes_;
  std::set<ClueMeeting> meetings_;
  /// The items of lists whose files are built one by one.
  std::set<size_t> builtAlone_;
  std::map<std::string_view, Slot> variables_;
  std::map<std::string_view, Flow> functions_;
  Flow returned_;
  /// The function that is being visited, and the innermost branch in it or else the same.
  Span function_ = everywhere;
  Span branch_ = everywhere;
  size_t loops_ = 0;
};

}  // namespace

BuildClues followClues(const Module& module, std::vector<OptionClue> options, const OptionMakers& makers) {
  return ClueFollower(module, std::move(options), makers).follow();
}

}  // namespace oclsp::host
