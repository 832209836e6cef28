#include "driver/log/host_text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "base/strings.hpp"
#include "driver/log/line_syntax.hpp"
#include "driver/log/log_prefixes.hpp"
#include "driver/log/log_text.hpp"

namespace oclsp {
namespace {

/// A JSON logger may be given a string that is escaped already.
constexpr int escapeDepth = 2;

/// What structured loggers put before the text of a record.
constexpr auto messageKeys =
    std::to_array<std::string_view>({"\"msg\":", "\"message\":", "\"log\":", "\"text\":", "msg="});

std::optional<unsigned> takeDigits(std::string_view& text, size_t most, int base) {
  unsigned value = 0;
  const std::string_view digits = text.substr(0, most);
  const auto [next, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(next - text.data());
  return value;
}

/// Reads what follows a backslash. `\u` is decoded only for ASCII, since the source lines that a log
/// repeats are compared by their ASCII characters alone.
std::optional<std::string> takeEscape(std::string_view& text) {
  constexpr std::string_view letters = "ntre\\\"'/";
  constexpr std::string_view meanings = "\n\t\r\x1B\\\"'/";
  if (const size_t known = letters.find(text.front()); known != npos) {
    text.remove_prefix(1);
    return std::string(1, meanings[known]);
  }
  const bool isCharacter = takePrefix(text, "u");
  const bool braced = isCharacter && takePrefix(text, "{");
  const auto code = isCharacter             ? takeDigits(text, braced ? 6 : 4, 16)
                    : takePrefix(text, "x") ? takeDigits(text, 2, 16)
                                            : takeDigits(text, 3, 8);
  if (!code || (braced && !takePrefix(text, "}"))) return std::nullopt;
  return isCharacter && *code >= 0x80 ? std::string("\uFFFD") : std::string(1, static_cast<char>(*code));
}

/// As C, JSON, Python and Rust escape. Empty if a backslash starts no escape, as in most Windows paths.
std::optional<std::string> unescaped(std::string_view text) {
  std::string result;
  for (size_t at = 0; (at = text.find('\\')) != npos && at + 1 < text.size();) {
    result += text.substr(0, at);
    text.remove_prefix(at + 1);
    const std::optional<std::string> character = takeEscape(text);
    if (!character) return std::nullopt;
    result += *character;
  }
  return result.append(text);
}

/// Where the first level that comes with a position stands in `text`, or npos.
size_t firstLocatedLevel(std::string_view text) {
  for (const LevelMark& mark : levelMarks(text)) {
    const std::string_view before = mark.before;
    const bool follows = before.size() > 1 && before.ends_with(':') &&
                         contains("0123456789)", before.substr(before.size() - 2, 1));
    if (follows || parsePosition(mark.after.substr(0, mark.after.find(": "))))
      return static_cast<size_t>(mark.word.data() - text.data());
  }
  return npos;
}

/// Returns the size of the line if the string is never closed.
size_t closingQuote(std::string_view line, size_t open) {
  size_t at = open + 1;
  while (at < line.size() && line[at] != line[open]) at += line[at] == '\\' ? 2 : 1;
  return std::min(at, line.size());
}

/// An apostrophe within a word opens no string, except in Python's b'…'.
bool opensString(std::string_view line, size_t quote) {
  if (quote > 0 && line[quote - 1] == 'b') --quote;
  return quote == 0 || !isIdentifierChar(line[quote - 1]);
}

/// Turns the strings that hold a log, or some lines of one, into those lines.
class Unescaper {
 public:
  explicit Unescaper(std::vector<std::string>& surroundings) : surroundings_(surroundings) {}

  std::string read(std::string_view text) && {
    while (!text.empty()) {
      const std::string_view line = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(line.size() + 1, text.size()));
      const std::string_view next = trim(text.substr(0, text.find('\n')));
      const bool isSource = trim(line).ends_with(';') || next.ends_with('^') || next.ends_with('~');
      if (isSource || !(takeStrings(line, '"') || takeStrings(line, '\'') || takeBare(line))) add(line);
    }
    return plainLog(result_);
  }

 private:
  void add(std::string_view lines) { result_.append(lines).append(lines.ends_with('\n') ? "" : "\n"); }

  bool takeStrings(std::string_view line, char quote) {
    if (line.find(quote) == npos) return false;
    // From there on, strings belong to a compiler's message or to a kernel.
    const size_t foreignFrom = std::min(firstLocatedLevel(line), line.find("printf"));
    size_t taken = 0;
    for (size_t open = 0; (open = line.find(quote, open)) != npos; ++open) {
      if (!opensString(line, open)) continue;
      const size_t close = closingQuote(line, open);
      const std::string_view after = line.substr(std::min(close + 1, line.size()));
      const std::optional<std::string> text = unescaped(line.substr(open + 1, close - open - 1));
      if (text && !after.starts_with(", line ")) {
        const bool hasLines = text->ends_with('\n') || (contains(*text, "\n") && contains(*text, " "));
        const bool isWhole =
            quote == '"' && close < line.size() && (after.empty() || !isIdentifierChar(after[0]));
        const std::string_view before = trim(line.substr(taken, open - taken));
        const bool isRecord =
            std::ranges::any_of(messageKeys, [&](auto key) { return before.ends_with(key); });
        if (((hasLines || isWhole) && firstLocatedLevel(*text) != npos) ||
            ((hasLines || isRecord) && open < foreignFrom)) {
          surroundings_.emplace_back(before);
          add(*text);
          taken = line.size() - after.size();
        }
      }
      open = close;
    }
    if (taken > 0) surroundings_.emplace_back(line.substr(taken));
    return taken > 0;
  }

  /// With no quotes, "\n" may well be a part of a path or of a message.
  bool takeBare(std::string_view line) {
    const std::optional<std::string> text = contains(line, "\\n") ? unescaped(line) : std::nullopt;
    if (!text) return false;
    const std::vector<std::string_view> parts = split(*text, '\n');
    const auto isMessage = [](std::string_view part) { return firstLocatedLevel(part) != npos; };
    const bool isLog = text->ends_with('\n') || contains(*text, ":\n<") || contains(*text, ":\n/") ||
                       std::ranges::any_of(parts, isCaretLine) || std::ranges::count_if(parts, isMessage) > 1;
    if (isLog) add(*text);
    return isLog;
  }

  std::string result_;
  std::vector<std::string>& surroundings_;
};

}  // namespace

CleanedOutput cleanedOutput(std::string_view output) {
  CleanedOutput text;
  std::string plain = plainLog(output);
  for (int depth = 0; depth < escapeDepth; ++depth) plain = Unescaper(text.surroundings).read(plain);
  std::vector<std::string_view> lines = logLines(plain);
  removePrefixes(lines);
  text.lines = {lines.begin(), lines.end()};
  return text;
}

}  // namespace oclsp
