#include "lsp/host/helper/option_clues.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <span>
#include <tuple>

#include "base/strings.hpp"
#include "lsp/host/helper/program_text.hpp"

namespace oclsp::host {
namespace {

constexpr size_t longestOptionText = 16384;
constexpr std::string_view blanks = " \t\r\n";

/// Reads one string. Besides the fields that the interpreter has left open, it takes `%d`, `{}` and `$x` for
/// fields, since a function that oclsp does not know may fill them in.
class OptionReader {
 public:
  OptionReader(Values& values, const FlatText& flat, std::vector<OptionClue>& found)
      : values_(values), flat_(flat), text_(flat.text()), found_(found) {}

  void read() {
    readOptions();
    const bool isCode = contains(text_, "define") || contains(text_, "typedef");
    const size_t options = found_.size();
    if (isCode && examineText(text_).kernels.empty()) readCode();
    for (OptionClue& each : std::span(found_).subspan(options)) each.clue.isInCode = true;
    const size_t end = endOfName(0);
    if (end > 0 && !isDigit(text_.front()) && text_.substr(end).starts_with('=') &&
        text_.find_first_of(blanks) == npos)
      add(ClueKind::Key, {0, end}, {end + 1, text_.size()});
  }

 private:
  size_t endOfName(size_t at) const {
    while (at < text_.size() && isIdentifierChar(text_[at])) ++at;
    return at;
  }
  size_t skip(size_t at, std::string_view set) const {
    return std::min(text_.find_first_not_of(set, at), text_.size());
  }
  size_t find(size_t at, std::string_view set) const {
    return std::min(text_.find_first_of(set, at), text_.size());
  }
  bool beginsField(size_t at) const { return at < text_.size() && contains("$%{", text_.substr(at, 1)); }

  void readOptions() {
    for (size_t at = 0; (at = text_.find('-', at)) != npos; ++at) {
      const bool followsField = at > 1 && text_[at - 2] == '%';
      if (at > 0 && (isIdentifierChar(text_[at - 1]) || text_[at - 1] == '-') && !followsField) continue;
      const std::string_view word = text_.substr(at, find(at, " \t\r\n=\"'") - at);
      const Span name{at, at + word.size()};
      if (word.starts_with("-D")) readDefinition(at, skip(at + 2, " "), true);
      if (word == "-cl-std") add(ClueKind::Option, name, valueAt(std::min(name.end + 1, text_.size())));
      const size_t folder = skip(at + 2, " ");
      if (word.starts_with("-I") && folder < text_.size()) {
        const std::string_view path = slice(valueAt(folder));
        const size_t known = path.find_last_of("$%}") + 1;
        found_.push_back(
            {{ClueKind::Option, flat_.spanInFile({at, at + 2}), "-I",
              std::string(path.substr(known == 0 ? 0 : std::min(path.find('/', known), path.size())))}});
      }
      if (word == "-cl-single-precision-constant" || word == "-cl-fast-relaxed-math")
        add(ClueKind::Option, name, {});
    }
  }

  /// An option's value ends at white space, unless that is in quotes.
  Span valueAt(size_t begin) const {
    // The quotes of a string for the kernel are part of the value.
    if (const size_t end = text_.find("\\\"", begin + 1);
        end != npos && text_.substr(begin).starts_with("\\\""))
      return {begin, end + 2};
    const size_t close = text_.substr(begin).starts_with('"') ? text_.find('"', begin + 1) : npos;
    return close != npos ? Span{begin + 1, close} : Span{begin, find(begin, " \t\r\n\"")};
  }

  void readCode() {
    int depth = 0;
    for (size_t at = 0; (at = text_.find('#', at)) != npos; ++at) {
      const size_t begin = skip(at + 1, " \t");
      const std::string_view word = text_.substr(begin, endOfName(begin) - begin);
      depth += word.starts_with("if") ? 1 : word == "endif" ? -1 : 0;
      isUnderIf_ = depth > 0;
      if (word == "define") readDefinition(at, skip(begin + word.size(), " \t"), false);
    }
    isUnderIf_ = true;
    for (size_t at = 0; (at = findWord(text_, "typedef", at)) != npos; ++at) {
      const size_t end = find(at, ";\n[");
      const size_t name = text_.find_last_of(" \t", end - 1) + 1;
      const size_t type = skip(at + std::string_view("typedef").size(), " \t");
      if (text_.substr(end).starts_with(';') && type < name && name < end && endOfName(name) == end &&
          !contains(text_.substr(at, end - at), "struct"))
        add(ClueKind::Macro, {name, end}, {type, name - 1});
    }
  }

  /// Of a `-D` or else a `#define` at `start`, whose name begins at `begin`.
  void readDefinition(size_t start, size_t begin, bool isOption) {
    Span name{begin, endOfName(begin)};
    if (name.size() == 0 && (begin == text_.size() || beginsField(begin)))
      found_.push_back({{ClueKind::MacroPattern, flat_.spanInFile({start, start + 2})}});
    if (name.size() == 0 || isDigit(text_[begin])) return;
    if (beginsField(name.end)) {
      found_.push_back({{ClueKind::MacroPattern, flat_.spanInFile(name), std::string(slice(name)), "", true,
                         hintIn({name.end, std::min(name.end + 2, text_.size())})}});
      // What follows may as well be further options.
      if (isOption && text_[name.end - 1] != '_' && found_.back().clue.hint == ValueHint::None)
        add(ClueKind::Macro, name, {});
      return;
    }
    // One value of a field in the name stands for all.
    size_t written = name.begin;
    while (written < name.end && flat_.pieceAt(written).isLiteral()) ++written;
    if (written > name.begin && written < name.end) {
      const Span prefix{name.begin, written};
      found_.push_back({{ClueKind::MacroPattern, flat_.spanInFile(prefix), std::string(slice(prefix)), "",
                         true, isDigit(text_[written]) ? ValueHint::Integer : ValueHint::None}});
    }
    if (text_.substr(name.end).starts_with('(')) name.end = std::min(find(name.end, ")") + 1, text_.size());
    if (!isOption) {
      const size_t value = skip(name.end, " \t");
      const size_t end =
          std::min({find(value, "\r\n"), text_.find("//", value), text_.find("#define", value)});
      if (!slice({value, end}).ends_with('\\')) add(ClueKind::Macro, name, {value, end});
    } else if (text_.substr(name.end).starts_with('=')) {
      add(ClueKind::Macro, name, valueAt(name.end + 1));
    } else if (name.end == find(name.end, " \t\r\n\"'")) {
      add(ClueKind::Macro, name, {});
    }
  }

  std::string_view slice(Span span) const { return text_.substr(span.begin, span.size()); }

  bool isUncertain(Span span) const {
    for (size_t at = span.begin; at < span.end; ++at) {
      if (flat_.pieceAt(at).isUncertain()) return true;
    }
    return false;
  }

  ValueHint hintIn(Span value) const {
    const std::string_view text = slice(value);
    if (text.empty()) return ValueHint::None;
    const std::string& hint = flat_.pieceAt(value.begin).text;
    const size_t letter = text.starts_with('%') ? text.find_first_not_of("%0123456789.#+-lzhI") : npos;
    const std::string_view conversion = letter == npos ? " " : text.substr(letter, 1);
    if (hint == realHint || contains("fFeEgGa", conversion) || text == "$f") return ValueHint::Real;
    const bool isInteger = hint == integerHint || contains("diuxXo", conversion) || text.starts_with("0x");
    const std::string& label = flat_.pieceAt(value.begin).label;
    if (isInteger || label.ends_with(".length") || label.ends_with("size()") || label.starts_with("len("))
      return ValueHint::Integer;
    // C++'s `to_string` takes only numbers.
    const bool isConverted =
        flat_.file().substr(0, flat_.pieceAt(value.begin).span.begin).ends_with("std::to_string(");
    return isConverted ? ValueHint::Number : ValueHint::None;
  }

  /// All that the value may be, if it is a choice between constants. Otherwise none.
  std::vector<std::string> closedSetAt(Span value) const {
    const StringPiece* field = value.size() > 0 ? &flat_.pieceAt(value.begin) : nullptr;
    const Value* choice = field != nullptr && field->kind == PieceKind::Assumed && field->text == slice(value)
                              ? values_.choiceAt(field->span)
                              : nullptr;
    std::vector<std::string> all;
    for (const Value* each : choice != nullptr ? choice->parts : std::vector<const Value*>()) {
      const std::optional<std::string> text =
          each->is(ValueKind::Number) ? each->name : values_.constantText(each);
      if (!text) return {};
      all.push_back(*text);
    }
    return all;
  }

  /// `value` is the default span if there is none, as for a bare `-D`.
  void add(ClueKind kind, Span name, Span value) {
    Clue clue{kind, flat_.spanInFile(name), std::string(slice(name)),
              replaceAll(trim(slice(value)), "\\\"", "\"")};
    const std::vector<std::string> choices = closedSetAt(value);
    for (const std::string& choice : choices)
      found_.push_back({{kind, clue.span, clue.name, choice}, isUnderIf_ || isUncertain(name)});
    if (!choices.empty()) return;
    // A value that is cut off by the end of its string is added later.
    const bool isCutOff = value.begin == text_.size() && !isIdentifierChar(text_.back());
    const bool hasField = contains(clue.value, "$") || contains(clue.value, "{") ||
                          clue.value.find('%') < std::min(clue.value.find("% "), clue.value.size());
    clue.isComputed = hasField || isCutOff || isUncertain(value);
    if (clue.isComputed) clue.hint = hintIn(value);
    if (hasField) clue.value.clear();
    if (value == Span() && kind == ClueKind::Macro) clue.value = "1";
    found_.push_back({std::move(clue), isUnderIf_ || isUncertain(name)});
  }

  Values& values_;
  const FlatText& flat_;
  std::string_view text_;
  std::vector<OptionClue>& found_;
  bool isUnderIf_ = false;
};

/// The strings of a list that has "-D" as an item by itself, with spaces between them. Otherwise null.
const Value* optionsInList(Values& values, const Value& list) {
  const auto isFlag = [&](const Value* item) { return item->size == 2 && values.constantText(item) == "-D"; };
  if (!list.is(ValueKind::List) || std::ranges::none_of(list.parts, isFlag)) return nullptr;
  std::vector<const Value*> parts;
  for (const Value* item : list.parts)
    parts.insert(parts.end(),
                 {values.asText(item, item->span), values.piece({PieceKind::Replaced, {}, " "})});
  return values.join(list.span, std::move(parts));
}

}  // namespace

std::vector<OptionClue> optionCluesIn(Values& values) {
  for (size_t serial = 0, count = values.all().size(); serial < count; ++serial)
    optionsInList(values, values.all()[serial]);
  std::vector<OptionClue> found;
  const std::vector<const Value*> strings = values.outermostStrings(values.all().size());
  for (const Value* string : strings | std::views::reverse) {
    if (string->size == 0 || string->size > longestOptionText) continue;
    const FlatText flat = values.flatten(string);
    OptionReader(values, flat, found).read();
  }
  const auto identity = [](const OptionClue& each) {
    return std::tie(each.clue.span, each.clue.kind, each.clue.name, each.clue.value);
  };
  std::set<std::tuple<Span, ClueKind, std::string, std::string>> seen;
  std::erase_if(found, [&](const OptionClue& each) { return !seen.emplace(identity(each)).second; });
  std::ranges::stable_sort(found, {}, [](const OptionClue& each) { return each.clue.span; });
  // A function that spells whatever name it is given says nothing about any one of its calls.
  for (size_t index = 1; index < found.size(); ++index) {
    OptionClue& before = found[index - 1];
    if (before.clue.span == found[index].clue.span && before.clue.kind == found[index].clue.kind &&
        before.clue.name != found[index].clue.name)
      before.isConditional = found[index].isConditional = true;
  }
  return found;
}

}  // namespace oclsp::host
