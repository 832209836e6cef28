#include "lsp/host/placeholders.hpp"

#include <algorithm>
#include <utility>

#include "base/strings.hpp"

namespace oclsp {
namespace {

/// The end of the run at `from` of word characters and `others`.
size_t afterName(std::string_view text, size_t from, std::string_view others = {}) {
  while (from < text.size() && (isIdentifierChar(text[from]) || others.find(text[from]) != npos)) ++from;
  return from;
}

/// The end of a conversion such as `.3f` at `from`, or 0. A key must end where a word does, so the `4` of
/// `%s4` counts too.
size_t afterConversion(std::string_view text, size_t from) {
  const size_t letter = text.find_first_not_of("-+#0123456789.hlz", from);
  return letter != npos && contains("diuxXfeEgGsrc", text.substr(letter, 1)) ? afterName(text, letter) : 0;
}

/// The length of a leading `${word}` or the like, or 0.
size_t namedLength(std::string_view text) {
  constexpr std::pair<std::string_view, std::string_view> brackets[] = {
      {"${", "}"}, {"%(", ")"}, {"@", "@"}, {"{{", "}}"}, {"{", "}"}};
  for (const auto& [open, close] : brackets) {
    if (!text.starts_with(open)) continue;
    const size_t end = afterName(text, open.size(), open == "{" ? "" : " ");
    if (end == open.size() || isDigit(text[open.size()]) || !text.substr(end).starts_with(close)) continue;
    return open == "%(" ? afterConversion(text, end + 1) : end + close.size();
  }
  return 0;
}

/// The length of a leading `%d`, `{}` or `{0:.3f}`, or 0.
size_t positionalLength(std::string_view text, Formatting formatting) {
  if (formatting == Formatting::Percent && text.starts_with('%')) return afterConversion(text, 1);
  if (formatting != Formatting::Braces || !text.starts_with('{')) return 0;
  const size_t end = afterName(text, 1, ".[]!:<>^+-#");
  return text.substr(end).starts_with('}') ? end + 1 : 0;
}

bool startsWithEscape(std::string_view text, Formatting formatting) {
  if (formatting == Formatting::Percent) return text.starts_with("%%");
  return formatting == Formatting::Braces && (text.starts_with("{{") || text.starts_with("}}"));
}

}  // namespace

size_t templateFieldLength(std::string_view text) {
  if (const size_t length = std::max(namedLength(text), positionalLength(text, Formatting::Percent)))
    return length;
  const size_t word = text.find_first_not_of(" \t", 2);
  if (word == npos || isDigit(text[word]) || !isIdentifierChar(text[word])) return 0;
  // The first word is enough to show which field is meant.
  if (text.starts_with("${") || text.starts_with("{%")) return afterName(text, word);
  const size_t close = text.find_first_of("{};,", word);
  return text.starts_with("{{") && close != npos && text.substr(close).starts_with("}}") ? close + 2 : 0;
}

TemplateText readTemplate(std::string_view text, Formatting formatting, std::string_view fileName) {
  const std::string inThisFile = std::string(fileName) + ":";
  TemplateText result;
  std::vector<Placeholder>& placeholders = result.placeholders;
  while (!text.empty()) {
    if (startsWithEscape(text, formatting)) {
      result.escapes[text[0] == '%' ? "%%" : inThisFile + std::string(2, text[0])] = text[0];
      result.text += text[0];
      text.remove_prefix(2);
      continue;
    }
    const size_t named = namedLength(text);
    const size_t mark = named > 0 ? named : positionalLength(text, formatting);
    const size_t length = mark > 0 ? mark : std::min(text.find_first_of("$%@{}", 1), text.size());
    if (mark > 0) {
      // Nothing tells where the value of one ends and that of the next begins, so the two count as one.
      const size_t begin = result.text.size();
      if (placeholders.empty() || placeholders.back().span.end < begin) placeholders.push_back({{begin, 0}});
      placeholders.back().span.end = begin + mark;
      placeholders.back().key += text.substr(0, mark);
      if (named == 0) placeholders.back().ordinal = 1;
    }
    result.text += text.substr(0, length);
    text.remove_prefix(length);
  }
  std::map<std::string, size_t> uses;
  for (Placeholder& placeholder : placeholders) {
    if (placeholder.ordinal == 0) continue;
    placeholder.key.insert(0, inThisFile);
    placeholder.ordinal = ++uses[placeholder.key];
  }
  return result;
}

}  // namespace oclsp
