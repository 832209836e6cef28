// The EDG front end in AMD's older drivers. It wraps its messages, and only the caret gives the column.
//   "/tmp/OCL1.cl", line 4: error: expected an
//             expression
//         data[i] = data[i] + ;
//                             ^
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

}  // namespace

bool edg(const Line& line, LogReader& reader) {
  for (const LevelMark& mark : line.marks) {
    auto position = positionIn(mark.before);
    if (!position || isFromHost(*position, mark)) continue;
    std::string message(mark.after);
    while (continues(reader)) message.append(" ").append(trim(reader.take()));
    reader.takeEcho(*position);
    reader.add(mark.level, std::move(*position), trim(message));
    return true;
  }
  return false;
}

}  // namespace oclsp::dialect
