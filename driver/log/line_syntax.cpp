#include "driver/log/line_syntax.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/strings.hpp"

namespace oclsp {
namespace {

constexpr size_t marksPerLine = 4;
constexpr std::string_view digits = "0123456789";

/// A longer spelling comes before its own ending.
constexpr std::array<std::pair<std::string_view, LogLevel>, 7> levelWords{{
    {"catastrophic error", LogLevel::Fatal},
    {"fatal error", LogLevel::Fatal},
    {"fatal", LogLevel::Fatal},
    {"error", LogLevel::Error},
    {"warning", LogLevel::Warning},
    {"note", LogLevel::Note},
    {"remark", LogLevel::Remark},
}};

bool endsWithWord(std::string_view text, std::string_view lowercaseWord) {
  if (text.size() < lowercaseWord.size()) return false;
  const size_t begin = text.size() - lowercaseWord.size();
  if (begin > 0 && !contains(" \t:;`'(", text.substr(begin - 1, 1))) return false;
  return std::ranges::equal(text.substr(begin), lowercaseWord,
                            [](char c, char wanted) { return c == wanted || c + ('a' - 'A') == wanted; });
}

/// Without the spaces, and the number that EDG adds as in "warning #177-D", at the end of `text`.
std::string_view withoutMessageNumber(std::string_view text) {
  const size_t last = text.find_last_not_of("0123456789-D");
  if (last != npos && text[last] == '#') text = text.substr(0, last);
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

/// Reads the digits that end `text` after `separator`, and removes both.
std::optional<size_t> takeLastNumber(std::string_view& text, char separator) {
  const size_t before = text.find_last_not_of(digits);
  if (before == npos || text[before] != separator) return std::nullopt;
  std::string_view spelled = text.substr(before + 1);
  // Compilers do not pad their numbers, but clocks do.
  if (spelled.size() > 1 && spelled.front() == '0') return std::nullopt;
  const auto number = takeNumber(spelled);
  if (number) text = text.substr(0, before);
  return number;
}

bool matches(std::string_view line, std::string_view pattern) {
  size_t star = pattern.find('*');
  if (star == npos) return line == pattern;
  if (!takePrefix(line, pattern.substr(0, star))) return false;
  for (pattern.remove_prefix(star + 1); (star = pattern.find('*')) != npos; pattern.remove_prefix(star + 1)) {
    const size_t found = line.find(pattern.substr(0, star));
    if (found == npos) return false;
    line.remove_prefix(found + star);
  }
  return line.ends_with(pattern);
}

}  // namespace

std::vector<LevelMark> levelMarks(std::string_view line) {
  std::vector<LevelMark> marks;
  for (size_t colon = 0; marks.size() < marksPerLine && (colon = line.find(':', colon)) != npos; ++colon) {
    const std::string_view head = withoutMessageNumber(line.substr(0, colon));
    const auto known =
        std::ranges::find_if(levelWords, [&](const auto& word) { return endsWithWord(head, word.first); });
    if (known == levelWords.end()) continue;
    const size_t begin = head.size() - known->first.size();
    marks.push_back(
        {known->second, trim(head.substr(0, begin)), head.substr(begin), trim(line.substr(colon + 1))});
  }
  return marks;
}

std::optional<LogPosition> parsePosition(std::string_view text) {
  std::optional<size_t> line;
  std::optional<size_t> column;
  if (text.ends_with(')')) {
    text.remove_suffix(1);
    column = takeLastNumber(text, ',');
    line = takeLastNumber(text, '(');
  } else {
    column = takeLastNumber(text, ':');
    if (column) line = takeLastNumber(text, ':');
    if (!line) std::swap(line, column);
  }
  if (!line) return std::nullopt;
  return LogPosition{.file = std::string(trim(text)), .line = *line, .column = column.value_or(0)};
}

bool isCaretLine(std::string_view line) {
  return line.find_first_not_of(" \t^~") == npos && line.find_first_of("^~") != npos;
}

bool matchesAny(std::string_view line, std::span<const std::string_view> patterns) {
  return std::ranges::any_of(patterns, [&](std::string_view pattern) { return matches(line, pattern); });
}

}  // namespace oclsp
