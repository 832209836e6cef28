// The EDG front end in AMD's older drivers. It wraps its messages, and only the caret gives the column.
//   "/tmp/OCL1.cl", line 4: error: expected an
//             expression
//         data[i] = data[i] + ;
//                             ^
#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "base/strings.hpp"
#include "driver/log/dialects/dialects.hpp"

namespace oclsp::dialect {
namespace {

constexpr std::string_view wrapIndent = "          ";

std::optional<LogPosition> positionIn(std::string_view head) {
  if (head.ends_with("At end of source:")) return LogPosition{.line = LogPosition::lastLine};
  // The oldest of them write "FILE(LINE):".
  if (head.ends_with("):")) return parsePosition(head.substr(0, head.size() - 1));
  constexpr std::string_view afterFile = "\", line ";
  const size_t close = head.rfind(afterFile);
  const size_t open = close == npos ? npos : head.substr(0, close).rfind('"');
  if (open == npos) return std::nullopt;
  std::string_view rest = head.substr(close + afterFile.size());
  const auto line = takeNumber(rest);
  if (!line) return std::nullopt;
  const auto column = takePrefix(rest, " (col. ") ? takeNumber(rest) : std::nullopt;
  return LogPosition{std::string(head.substr(open + 1, close - open - 1)), *line, column.value_or(0)};
}

/// A log that was pasted somewhere may have lost the indent, but a caret still marks the end of a message.
bool continues(const LogReader& reader) {
  if (reader.peek().empty() || isCaretLine(reader.peek(1))) return false;
  return reader.peek().starts_with(wrapIndent) ||
         (isCaretLine(reader.peek(2)) && levelMarks(reader.peek()).empty());
}

struct Head {
  LogLevel level;
  LogPosition position;
  std::string message;
};

std::optional<Head> headOf(const std::vector<LevelMark>& marks) {
  for (const LevelMark& mark : marks) {
    auto position = positionIn(mark.before);
    if (position && !isFromHost(*position, mark))
      return Head{mark.level, std::move(*position), std::string(mark.after)};
  }
  return std::nullopt;
}

/// A long path wraps too, or pushes the level into the next line.
std::optional<Head> takeWrappedHead(std::string_view text, LogReader& reader) {
  const auto quotes = std::ranges::count(text, '"');
  if ((quotes != 1 && !text.starts_with('"')) || headOf(levelMarks(reader.peek()))) return std::nullopt;
  const std::string joined = std::string(text).append(quotes == 1 ? "" : " ").append(trim(reader.peek()));
  std::optional<Head> head = headOf(levelMarks(joined));
  if (head) reader.take();
  return head;
}

}  // namespace

bool edg(const LogLine& line, LogReader& reader) {
  std::optional<Head> head = headOf(line.marks);
  if (!head) head = takeWrappedHead(line.text, reader);
  if (!head) return false;
  while (continues(reader)) head->message.append(" ").append(trim(reader.take()));
  reader.takeEcho(head->position);
  reader.add(head->level, std::move(head->position), trim(head->message));
  return true;
}

}  // namespace oclsp::dialect
