// The functions and methods with which the six languages make strings and lists.
#include <algorithm>

#include "lsp/host/helper/formats.hpp"
#include "lsp/host/helper/interpreter.hpp"
#include "lsp/host/helper/lowering.hpp"

namespace oclsp::host {
namespace {

/// What Python's `locals()` gives.
constexpr std::string_view variablesName = "variables";

void addNamed(Interpreter& interpreter, FormatArguments& arguments, const Value* mapping) {
  if (mapping->name == variablesName)
    arguments.variable = std::bind_front(&Interpreter::valueNamed, &interpreter);
  for (const Value* item : interpreter.values().itemsOf(mapping)) {
    if (item->is(ValueKind::Pair)) arguments.named[item->name] = item->parts.front();
  }
}

class StringCall {
 public:
  StringCall(Interpreter& interpreter, const Call& call)
      : interpreter_(interpreter), values_(interpreter.values()), call_(call), span_(call.node.span) {}

  const Value* evaluate() {
    if (call_.isOneOf("size length len strlen Length count")) return values_.unknown(integerHint);
    const Value* receiver = call_.receiver;
    const Value* value = receiver != nullptr ? method(receiver) : nullptr;
    // `String.format` and `textwrap.dedent` are functions, whose owner is no value.
    if (value != nullptr || (receiver != nullptr && !receiver->is(ValueKind::Unknown))) return value;
    for (const auto kind :
         {&StringCall::conversion, &StringCall::constructor, &StringCall::function, &StringCall::writer}) {
      if (value == nullptr) value = (this->*kind)();
    }
    return value;
  }

 private:
  HostLanguage language() const { return values_.module().language; }
  const Value* first() const { return call_.argument(0); }
  size_t count() const { return call_.positional.size(); }
  const Value* textOf(size_t index) {
    return values_.asText(call_.argument(index), call_.positional[index].node->span);
  }
  const Value* emptyString() { return values_.make({ValueKind::Text, span_}); }
  const Value* lineBreak() { return values_.piece({PieceKind::Replaced, {span_.end, span_.end}, "\n"}); }

  const Value* listFrom(size_t begin) {
    std::vector<const Value*> items;
    for (size_t index = begin; index < count(); ++index) items.push_back(call_.argument(index));
    for (const auto& [keyword, argument] : call_.keywords)
      items.push_back(values_.make({ValueKind::Pair, span_, std::string(keyword), {argument.value}}));
    return items.size() == 1 && items[0]->isList() ? items[0]
                                                   : values_.make({ValueKind::List, span_, "", items});
  }

  /// With the arguments from `begin` on.
  const Value* format(const Value* pattern, FormatStyle style, size_t begin) {
    if (pattern == nullptr || !pattern->isString()) return values_.unknown();
    FormatArguments arguments;
    for (size_t index = begin; index < count(); ++index) {
      const auto& [node, value] = call_.positional[index];
      addNamed(interpreter_, arguments, value);
      if (!call_.hasSpread) arguments.positional.push_back({value, values_.module().spelling(node->span)});
    }
    for (const auto& [keyword, argument] : call_.keywords)
      arguments.named[std::string(keyword)] = argument.value;
    if (language() == HostLanguage::Rust)
      arguments.variable = std::bind_front(&Interpreter::valueNamed, &interpreter_);
    return formatted(values_, pattern, style, arguments);
  }

  const Value* joined(const Value* separator, const Value* list) {
    std::vector<const Value*> parts;
    bool separates = false;
    for (const Value* item : values_.itemsOf(list)) {
      const bool isMark =
          item->size == 0 && !item->pieces.empty() && item->pieces[0].kind == PieceKind::Branch;
      if (separates && !isMark && separator != nullptr)
        parts.push_back(values_.asText(separator, separator->span));
      parts.push_back(values_.asText(item, item->isString() ? item->span : span_));
      separates = separates || !isMark;
    }
    list->isDiscarded = true;
    return values_.make({.kind = ValueKind::Joined,
                         .span = span_,
                         .parts = std::move(parts),
                         .isDoubtful = list->isDoubtful});
  }

  const Value* method(const Value* receiver) {
    if (const Value* longer = appended(receiver)) return longer;
    if (call_.isOneOf("clear Clear") && receiver->isList()) return keep(listFrom(0));
    const bool empties =
        call_.isOneOf("clear Clear") || (call_.name == "setLength" && Values::integerOf(first()) == 0);
    // The `clear` of a stream only resets its flags, and comes with `str("")`.
    if (empties && receiver->isString()) return keep(emptyString());
    if (call_.isOneOf("str assign") && count() == 1 && first()->isString() && language() == HostLanguage::Cpp)
      return keep(first());
    if (call_.isOneOf(
            "c_str data str strip lstrip rstrip trim Trim TrimStart TrimEnd into clone copy as_str as_ref "
            "as_ptr as_bytes to_owned to_vec toArray ToArray unwrap expect encode decode getBytes "
            "stripIndent rdbuf") &&
        !receiver->is(ValueKind::Unknown))
      return receiver;
    if (call_.isOneOf("to_string toString ToString") && count() == 0)
      return receiver->isString() ? receiver : values_.asText(receiver, span_);
    if (receiver->isList()) return call_.isOneOf("join concat") ? joined(first(), receiver) : nullptr;
    if (!receiver->isString()) return nullptr;
    if (call_.isOneOf("format format_map")) return format(receiver, FormatStyle::Braces, 0);
    if (call_.isOneOf("formatted")) return format(receiver, FormatStyle::Percent, 0);
    if (call_.isOneOf("substitute safe_substitute")) return format(receiver, FormatStyle::Dollar, 0);
    if (call_.isOneOf("render")) return format(receiver, FormatStyle::Engine, 0);
    if (count() == 0) return nullptr;
    if (call_.isOneOf("join") && !receiver->hasFile) return joined(receiver, first());
    if (call_.isOneOf("concat")) return values_.append(receiver, first(), call_.positional[0].node->span);
    if (language() == HostLanguage::Cpp && call_.isOneOf("replace insert erase"))
      return keep(replaced(values_, receiver, values_.unknown(), values_.unknown(), span_));
    if (!call_.isOneOf("replace Replace replaceAll") || count() < 2) return nullptr;
    // A string builder changes itself.
    const bool isBuilder = language() != HostLanguage::Rust && language() != HostLanguage::Python &&
                           interpreter_.isWritable(call_.node) &&
                           !contains(lowercase(call_.callee), "tostring");
    return isBuilder ? keep(replace(receiver, 0)) : replace(receiver, 0);
  }

  const Value* replace(const Value* pattern, size_t keyIndex) {
    const Value* key = call_.argument(keyIndex);
    const bool isRegex =
        call_.name == "replaceAll" && values_.constantText(key).value_or("").find_first_of("\\[*") != npos;
    return replaced(values_, pattern, isRegex ? values_.unknown() : key, call_.argument(keyIndex + 1), span_);
  }

  const Value* keep(const Value* changed) {
    interpreter_.store(call_.node, changed, true);
    return changed;
  }

  const Value* appended(const Value* whole) {
    const bool isText = whole->isString() && !whole->is(ValueKind::File);
    if (whole->isList()) {
      if (call_.isOneOf("update put pop remove Remove")) return keep(values_.unknown());
      if (count() == 0) return nullptr;
      if (call_.isOneOf("extend addAll AddRange"))
        return keep(values_.make({ValueKind::JoinedList, span_, "", {whole, first()}}));
      if (call_.isOneOf("insert"))
        return keep(values_.make({ValueKind::JoinedList, span_, "", {values_.unknown(), whole}}));
      return call_.isOneOf("append push push_back emplace_back add Add")
                 ? keep(values_.append(whole, first(), span_))
                 : nullptr;
    }
    // A parameter may be a string that the caller has begun.
    const bool mayBeText = whole->is(ValueKind::Unknown) && language() != HostLanguage::Python &&
                           count() > 0 && first()->isString();
    if (!call_.isOneOf(isText      ? "append Append AppendLine AppendFormat push_str push write"
                       : mayBeText ? "append Append AppendLine push_str"
                                   : ""))
      return nullptr;
    const Value* part = call_.name == "AppendFormat" ? format(first(), FormatStyle::Braces, 1) : first();
    if (count() > 0) whole = values_.append(whole, part, call_.positional[0].node->span);
    return keep(call_.name == "AppendLine" ? values_.append(whole, lineBreak(), span_) : whole);
  }

  /// A function that leaves its argument as it is, or makes a string of it.
  const Value* conversion() {
    if (count() == 0) return nullptr;
    if (call_.isOneOf("str to_string valueOf lexical_cast") && count() == 1)
      return first()->isString() ? first() : textOf(0);
    if (call_.isOneOf("static_cast const_cast reinterpret_cast move Some strdup dedent cleandoc indoc "
                      "Template make_pair"))
      return first();
    if (call_.isOneOf("int")) return Values::integerOf(first()) ? first() : values_.unknown(integerHint);
    return call_.isOneOf("float") ? values_.unknown(realHint) : nullptr;
  }

  const Value* constructor() {
    const bool isRust = call_.isOneOf("new from with_capacity");
    const std::string_view type =
        isRust ? lastNameIn(call_.callee.substr(0, call_.callee.rfind("::"))) : call_.name;
    const auto isOneOf = [&](std::string_view types) {
      return !type.empty() && findWord(types, type) != npos;
    };
    if (isOneOf("string String CString string_view QString StringBuilder StringBuffer StringIO ostringstream "
                "stringstream")) {
      if (count() == 0 || (count() == 1 && Values::integerOf(first()))) return emptyString();
      return first()->isString() ? first() : nullptr;
    }
    if (isOneOf("vector Vec Sources ArrayList List list dict asList of")) {
      const bool startsWithSize = count() > 0 && first()->is(ValueKind::Number) && !isOneOf("asList of");
      return listFrom(startsWithSize ? 1 : 0);
    }
    return nullptr;
  }

  const Value* function() {
    if (call_.isOneOf("locals vars globals") && count() == 0)
      return values_.make({.name = std::string(variablesName)});
    if (call_.isOneOf("lineSeparator")) return lineBreak();
    if (call_.isOneOf("setprecision")) return emptyString();
    if (count() == 0) return nullptr;
    if (call_.isOneOf("format Format formatdoc formatcp StrFormat")) {
      // Java and C# may be given a locale first.
      const size_t at = first()->isString() || count() == 1 ? 0 : 1;
      const bool isPercent = language() == HostLanguage::Java || call_.name == "StrFormat";
      if (contains(call_.callee, "boost")) return nullptr;
      return format(call_.argument(at), isPercent ? FormatStyle::Percent : FormatStyle::Braces, at + 1);
    }
    if (call_.isOneOf("concat concatcp Concat StrCat")) return joined(nullptr, listFrom(0));
    if (call_.isOneOf("join Join") && lowercase(call_.callee).starts_with("string."))
      return joined(first(), listFrom(1));
    if (!call_.isOneOf("replace replace_all") || count() != 3 || !first()->isString()) return nullptr;
    const Value* result = replace(first(), 1);
    if (contains(call_.callee, "boost")) interpreter_.store(*call_.positional[0].node, result, true);
    return result;
  }

  /// A function that writes into its first argument.
  const Value* writer() {
    const bool copies = call_.isOneOf("strcpy strncpy strlcpy strcpy_s");
    const bool extends = call_.isOneOf("strcat strncat strlcat strcat_s");
    const bool isRust =
        language() == HostLanguage::Rust && call_.isOneOf("write writeln") && call_.receiver == nullptr;
    if (!(copies || extends || isRust || call_.isOneOf("sprintf snprintf asprintf sprintf_s _snprintf")) ||
        count() < 2)
      return nullptr;
    const size_t at = count() > 2 && (call_.name.ends_with("nprintf") ||
                                      (call_.name.ends_with("_s") && !call_.argument(1)->isString()))
                          ? 2
                          : 1;
    const Value* text =
        copies || extends
            ? call_.argument(at)
            : format(call_.argument(at), isRust ? FormatStyle::Braces : FormatStyle::Percent, at + 1);
    const Node& target = *call_.positional[0].node;
    const bool isOffset =
        target.form == Form::Binary ||
        (target.form == Form::Pointer && values_.module().spelling(target.span).ends_with(']') &&
         !values_.module().spelling(target.span).ends_with("[0]"));
    if (extends || isRust || isOffset)
      text = values_.append(interpreter_.load(target), text, call_.positional[at].node->span);
    if (call_.name == "writeln") text = values_.append(text, lineBreak(), span_);
    interpreter_.store(target, text);
    return values_.unknown(integerHint);
  }

  Interpreter& interpreter_;
  Values& values_;
  const Call& call_;
  Span span_;
};

}  // namespace

const Value* evaluateStringCall(Interpreter& interpreter, const Call& call) {
  return StringCall(interpreter, call).evaluate();
}

const Value* evaluatePercent(Interpreter& interpreter, const Value* pattern, const Node& right,
                             const Value* arguments) {
  Values& values = interpreter.values();
  FormatArguments given;
  addNamed(interpreter, given, arguments);
  const Node& written = right.form == Form::Pass && !right.children.empty() ? right.children.back() : right;
  const std::vector<const Value*> items = values.itemsOf(arguments);
  const bool isSpelledOut = written.form == Form::List && written.children.size() == items.size();
  for (size_t index = 0; index < items.size(); ++index) {
    const Span label = isSpelledOut        ? written.children[index].span
                       : items.size() == 1 ? written.span
                                           : Span();
    given.positional.push_back({items[index], values.module().spelling(label)});
  }
  return formatted(values, pattern, FormatStyle::Percent, given);
}

}  // namespace oclsp::host
