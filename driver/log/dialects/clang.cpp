// The position first, as most drivers write it. The source and the caret may be missing, or in a gutter.
//   In file included from <kernel>:1:
//   ./util.h:2:14: error: use of undeclared identifier 'nope'
//       2 |   return x + nope;
//         |              ^~~~
#include <optional>
#include <utility>

#include "base/strings.hpp"
#include "driver/log/dialects/dialects.hpp"

namespace oclsp::dialect {
namespace {

/// What follows the gutter in "   12 | text" or "      | ^~~", and the line's number or 0.
std::optional<std::pair<size_t, std::string_view>> afterGutter(std::string_view line) {
  line = trim(line);
  const auto number = takeNumber(line);
  if (!takePrefix(line, number ? " |" : "|") || (!line.empty() && !takePrefix(line, " ")))
    return std::nullopt;
  return std::pair(number.value_or(0), line);
}

void takeSnippet(LogReader& reader, LogPosition& position) {
  if (reader.takeEcho(position)) {
    const std::string_view next = reader.peek();
    const bool isFixIt = next.starts_with(' ') && !contains(next, ":");
    if (isFixIt) reader.take();
    return;
  }
  while (const auto shown = afterGutter(reader.peek())) {
    if (shown->first == position.line) position.echo = shown->second;
    reader.take();
  }
}

/// Reads "FILE:LINE:COLUMN:".
std::optional<LogPosition> positionWithColon(std::string_view text) {
  return text.ends_with(':') ? parsePosition(trim(text.substr(0, text.size() - 1))) : std::nullopt;
}

/// Also reads "LINE:COLUMN:" with no file, and "FILE:LINE: Compiler" as Intel's FPGA compiler has it.
std::optional<LogPosition> positionBefore(const LevelMark& mark) {
  const std::string_view text = mark.before;
  auto position = positionWithColon(text.ends_with(": Compiler") ? text.substr(0, text.rfind(' ')) : text);
  if (!position || position->column > 0) return position;
  std::string_view name = position->file;
  const auto line = takeNumber(name);
  return line && name.empty() ? LogPosition{.line = *line, .column = position->line} : position;
}

bool readMessage(const LogLine& line, LogReader& reader) {
  for (const LevelMark& mark : line.marks) {
    auto position = positionBefore(mark);
    if (!position || isFromHost(*position, mark)) continue;
    takeSnippet(reader, *position);
    reader.add(mark.level, std::move(*position), mark.after);
    return true;
  }
  return false;
}

bool readIncluder(std::string_view text, LogReader& reader) {
  constexpr std::string_view opening = "In file included from ";
  const size_t found = text.find(opening);
  if (found == npos) return false;
  if (auto position = positionWithColon(text.substr(found + opening.size())))
    reader.addIncluder(std::move(*position));
  return true;
}

/// Mesa's Clover passes on the errors of LLVM's back end with no level.
bool readBackEndError(std::string_view text, LogReader& reader) {
  const size_t found = text.find(": in function ");
  auto position = found == npos ? std::nullopt : parsePosition(text.substr(0, found));
  if (position) reader.add(LogLevel::Error, std::move(*position), text.substr(found + 2));
  return position.has_value();
}

}  // namespace

bool clang(const LogLine& line, LogReader& reader) {
  return readMessage(line, reader) || readIncluder(line.text, reader) || readBackEndError(line.text, reader);
}

}  // namespace oclsp::dialect
