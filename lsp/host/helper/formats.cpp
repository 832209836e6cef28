#include "lsp/host/helper/formats.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/strings.hpp"

namespace oclsp::host {
namespace {

constexpr size_t longestField = 400;

/// What a formatter finds at one place.
struct FormatField {
  size_t length = 0;
  /// A name, an index or an expression. Empty for the next argument.
  std::string_view key;
  char conversion = 0;
  /// Set if it stands for this text, and for no argument.
  std::optional<std::string> escape;
  /// A statement of a template engine.
  bool isStatement = false;
};

size_t afterWord(std::string_view text, size_t from) {
  while (from < text.size() && isIdentifierChar(text[from])) ++from;
  return from;
}

FormatField percentField(std::string_view text, HostLanguage language) {
  if (!text.starts_with('%')) return {};
  if (text.starts_with("%%")) return {.length = 2, .escape = "%"};
  if (text.starts_with("%n") && language == HostLanguage::Java) return {.length = 2, .escape = "\n"};
  FormatField field;
  size_t at = 1;
  if (text.starts_with("%(")) {
    at = afterWord(text, 2) + 1;
    if (!text.substr(at - 1).starts_with(')')) return {};
    field.key = text.substr(2, at - 3);
  } else if (const size_t dollar = text.find_first_not_of("0123456789", 1);
             dollar > 1 && dollar != npos && text[dollar] == '$') {
    field.key = text.substr(0, at = dollar + 1);
  }
  const size_t letter = text.find_first_not_of("-+#0123456789.hlzjtL", at);
  if (letter == npos) return {};
  if (!contains("diuxXofFeEgGaAsrcb", text.substr(letter, 1))) {
    // Qt has `%1`, and Boost `%1%`.
    const bool isNumbered = letter == 2 && isDigit(text[1]);
    return isNumbered ? FormatField{text[2] == '%' ? 3U : 2U, text.substr(0, 2)} : FormatField();
  }
  field.conversion = text[letter];
  field.length = letter + 1;
  return field;
}

FormatField braceField(std::string_view text) {
  if (text.starts_with("{{") || text.starts_with("}}"))
    return {.length = 2, .escape = std::string(1, text[0])};
  const size_t close = text.starts_with('{') ? text.find_first_of("{}; \n", 1) : npos;
  if (close == npos || text[close] != '}') return {};
  const size_t keyEnd = text.find_first_of("!:,}");
  return {close + 1, text.substr(1, keyEnd - 1), conversionIn(text.substr(keyEnd, close - keyEnd))};
}

FormatField dollarField(std::string_view text, bool takesBareNames) {
  if (text.starts_with("${")) {
    const size_t close = text.find('}');
    return close == npos ? FormatField() : FormatField{close + 1, trim(text.substr(2, close - 2))};
  }
  const size_t end = takesBareNames && text.starts_with('$') ? afterWord(text, 1) : 0;
  return end > 1 ? FormatField{end, text.substr(1, end - 1)} : FormatField();
}

FormatField engineField(std::string_view text, bool startsLine) {
  const auto upTo = [&](std::string_view closer) {
    const size_t close = text.find(closer, 2);
    return FormatField{.length = close == npos ? text.size() : close + closer.size(), .isStatement = true};
  };
  if (text.starts_with("{%")) return upTo("%}");
  if (text.starts_with("</%")) return upTo(">");
  if (text.starts_with("<%") && contains(text, ">")) return upTo(afterWord(text, 2) > 2 ? ">" : "%>");
  if (startsLine && text.starts_with('%')) {
    const std::string_view rest = trim(text.substr(1, 12));
    for (const char* word : {"for ", "if ", "elif ", "else:", "while ", "endfor", "endif", "endwhile"}) {
      if (rest.starts_with(word)) return upTo("\n");
    }
  }
  if (text.starts_with('@')) {
    const size_t end = afterWord(text, 1);
    return end > 1 && text.substr(end).starts_with('@') ? FormatField{end + 1, text.substr(1, end - 1)}
                                                        : FormatField();
  }
  if (!text.starts_with("{{")) return dollarField(text, false);
  // Nested initialisers hold numbers or commas.
  const size_t close = text.find_first_of("{};,\n", 2);
  const std::string_view key = close == npos ? "" : trim(text.substr(2, close - 2));
  const bool isField =
      !key.empty() && isIdentifierChar(key[0]) && !isDigit(key[0]) && text.substr(close).starts_with("}}");
  return isField ? FormatField{close + 2, key} : FormatField();
}

FormatField fieldAt(std::string_view all, size_t at, FormatStyle style, HostLanguage language) {
  const std::string_view text = all.substr(at, longestField);
  if (style == FormatStyle::Percent) return percentField(text, language);
  if (style == FormatStyle::Braces) return braceField(text);
  if (style == FormatStyle::Dollar) return dollarField(text, true);
  const std::string_view before = all.substr(at - std::min(at, longestField), std::min(at, longestField));
  const size_t last = before.find_last_not_of(" \t");
  // After `=`, doubled braces are far more likely to be an initialiser.
  if (text.starts_with("{{") && last != npos && before[last] == '=' && !text.starts_with("{{ ")) return {};
  return engineField(text, last == npos || before[last] == '\n');
}

FormatArgument argumentFor(const FormatField& field, const FormatArguments& arguments, size_t& next) {
  const std::string_view key = field.key;
  size_t index = next;
  if (key.empty()) {
    ++next;
  } else if (key.ends_with('$')) {
    std::from_chars(key.data() + 1, key.data() + key.size(), index);
    --index;
  } else if (std::ranges::all_of(key, isDigit)) {
    std::from_chars(key.data(), key.data() + key.size(), index);
  } else {
    const auto named = arguments.named.find(key);
    return {named != arguments.named.end() ? named->second
            : arguments.variable           ? arguments.variable(key)
                                           : nullptr,
            key};
  }
  return index < arguments.positional.size() ? arguments.positional[index] : FormatArgument();
}

/// Whether the text has a conversion such as `%d` that is unlikely to be a remainder or `printf`'s.
bool hasPercentField(std::string_view text) {
  const bool prints = contains(text, "printf");
  for (size_t at = 1; (at = text.find('%', at)) != npos; ++at) {
    const FormatField field = percentField(text.substr(at, longestField), HostLanguage::None);
    if (field.conversion == 0 && !field.key.empty()) {
      const size_t last = text.find_last_not_of(' ', at - 1);
      if (field.length == 3 || (last != npos && contains("=([,+-*/<>", text.substr(last, 1)))) return true;
    }
    if (field.conversion == 0 || !contains("dsuf", {&field.conversion, 1})) continue;
    const bool followsOperand = isIdentifierChar(text[at - 1]) || text[at - 1] == ')' || text[at - 1] == ']';
    const bool endsWord = afterWord(text, at + field.length) == at + field.length;
    if (endsWord && !followsOperand && (!field.key.empty() || !prints)) return true;
  }
  return false;
}

/// Whether the first function's body opens with two braces.
bool hasDoubledBraces(std::string_view text) {
  for (size_t at = 0; (at = text.find("{{", at)) != npos; at += 2) {
    if (trim(text.substr(0, at)).ends_with(')'))
      return engineField(text.substr(at, longestField), false).length == 0;
  }
  return false;
}

}  // namespace

char conversionIn(std::string_view specification) {
  return specification.empty() || isDigit(specification.back()) ? '\0' : specification.back();
}

const Value* formatted(Values& values, const Value* pattern, FormatStyle style,
                       const FormatArguments& arguments) {
  if (pattern->is(ValueKind::Choice)) {
    // These arguments may be meant for only one of the patterns.
    FormatArguments guesses = arguments;
    for (FormatArgument& each : guesses.positional)
      each.value = values.choice({each.value, values.unknown()});
    std::vector<const Value*> each = pattern->parts;
    for (const Value*& part : each) part = part->isString() ? formatted(values, part, style, guesses) : part;
    return values.choice(each);
  }
  if (pattern->is(ValueKind::File)) return values.append(pattern, values.unknown(), pattern->span);
  const FlatText flat = values.flatten(pattern);
  const std::string_view text = flat.text();
  TextEditor editor(flat);
  if (style == FormatStyle::Percent) editor.flag = &Quoting::doublesPercent;
  if (style == FormatStyle::Braces) editor.flag = &Quoting::doublesBraces;
  std::vector<const Value*> madeFrom{pattern};
  size_t next = 0;
  for (size_t at = 0; (at = text.find_first_of("%{}$<@", at)) != npos;) {
    const bool isText = flat.pieceAt(at).kind != PieceKind::Open;
    const FormatField field = isText ? fieldAt(text, at, style, values.module().language) : FormatField();
    const Span span{at, at + field.length};
    at = std::max(at + 1, span.end);
    if (field.length == 0) continue;
    const Span written = flat.spanInFile(span);
    if (field.escape || field.isStatement) {
      Quoting quoting = flat.pieceAt(span.begin).quoting;
      if (editor.flag != nullptr) quoting.*editor.flag = true;
      editor.cut(span).add({field.escape ? PieceKind::Replaced : PieceKind::Template, written,
                            field.escape.value_or(""), "", quoting});
      continue;
    }
    const auto [value, label] = argumentFor(field, arguments, next);
    // Fields with no name and no argument must not be taken for the same value.
    const std::string position = std::to_string(next);
    madeFrom.push_back(values.asText(value != nullptr ? value : values.unknown(), written,
                                     label.empty() && field.key.empty() ? position : label,
                                     field.conversion));
    editor.cut(span).add(values.flatten(madeFrom.back()));
  }
  return values.text(std::move(editor).finish(), pattern->span, std::move(madeFrom));
}

const Value* replaced(Values& values, const Value* pattern, const Value* key, const Value* replacement,
                      Span call) {
  const std::string word = values.constantText(key).value_or("");
  if (word.empty() || pattern->is(ValueKind::File)) {
    const Value* mark =
        values.piece({PieceKind::Unknown, call, "", oneLine(values.module().spelling(key->span))});
    return values.join(call, {mark, values.asText(pattern, pattern->span)});
  }
  const FlatText flat = values.flatten(pattern);
  TextEditor editor(flat);
  std::vector<const Value*> madeFrom{pattern};
  for (size_t at = 0; (at = flat.text().find(word, at)) != npos; at += word.size()) {
    const Span span{at, at + word.size()};
    madeFrom.push_back(values.asText(replacement, flat.spanInFile(span), word));
    editor.cut(span).add(values.flatten(madeFrom.back()));
  }
  return values.text(std::move(editor).finish(), pattern->span, std::move(madeFrom));
}

const Value* withFieldsOpened(Values& values, const Value* string, bool isComplete) {
  if (!isComplete) {
    const FlatText flat = values.flatten(string);
    if (hasPercentField(flat.text())) string = formatted(values, string, FormatStyle::Percent, {});
    if (hasDoubledBraces(flat.text())) string = formatted(values, string, FormatStyle::Braces, {});
  }
  return formatted(values, string, FormatStyle::Engine, {});
}

}  // namespace oclsp::host
