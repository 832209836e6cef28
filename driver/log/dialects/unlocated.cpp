// Messages with no position, from a driver itself or from a later stage of its compiler.
//   error: unknown argument: '-no-such-option'
//   Invalid build option: -Wall
#include <array>
#include <string>

#include "base/strings.hpp"
#include "driver/log/dialects/dialects.hpp"
#include "driver/log/symbol_names.hpp"

namespace oclsp::dialect {
namespace {

constexpr auto errorsWithoutLevel = std::to_array<std::string_view>({
    "Invalid build option*",
    "Unrecognized build option*",
    "Error in processing command line*",
    "Build option -cl-std specified *",
    "Recursion detected in function*",
});

/// Intel's GPU compiler and LLVM's back ends say where on a line of its own.
constexpr auto sequels = std::to_array<std::string_view>({"in file: *", "in kernel: *", "In function: *"});

/// Whether the mark lies in a line of source, such as `printf("an error: %d")`, that has lost its caret.
bool isInSource(const LevelMark& mark) {
  return mark.before.find_first_of("\"=#{") != std::string_view::npos || contains(mark.before, "//") ||
         contains(mark.before, "/*") || mark.after.ends_with(';');
}

/// Compilers write "error". Drivers and hosts write "Error" or "ERROR", mostly to sum up what came before.
bool givesCause(const LevelMark& mark) {
  if (mark.after.empty() || isSummary(mark.after)) return false;
  const bool fromCompiler =
      mark.word == lowercase(mark.word) || mark.before.ends_with("Compiler") || mark.before.ends_with("():");
  return fromCompiler || !symbolIn(mark.after).name.empty();
}

/// A message that ends in a colon goes on with a list of indented names.
std::string withRest(std::string_view opening, LogReader& reader) {
  std::string message(opening);
  while (matchesAny(reader.peek(), sequels)) message.append(" ").append(reader.take());
  if (!opening.ends_with(':')) return message;
  for (const char* separator = " "; reader.peek().starts_with(' ') && !contains(reader.peek(), ":");
       separator = ", ") {
    message.append(separator).append(trim(reader.take()));
  }
  return message;
}

}  // namespace

bool unlocated(const LogLine& line, LogReader& reader) {
  if (matchesAny(line.text, errorsWithoutLevel)) {
    reader.add(LogLevel::Error, {}, line.text);
    return true;
  }
  if (line.marks.empty() || isInSource(line.marks.front())) return false;
  const LevelMark& mark = line.marks.front();
  if (contains(mark.after, "too many errors emitted")) reader.markStopped();
  if ((mark.level == LogLevel::Error || mark.level == LogLevel::Fatal) && !givesCause(mark)) {
    reader.addSummary(line.text);
  } else if (!isSummary(mark.after)) {
    reader.add(mark.level, {}, withRest(mark.after, reader));
  }
  return true;
}

}  // namespace oclsp::dialect
