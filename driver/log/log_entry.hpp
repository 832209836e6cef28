// A vendor's build log, as data. Parsing is a pure function of the log.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace oclsp {

enum class Severity { Error, Warning, Information };

struct LogPosition {
  /// The `line` of a message about the end of the source.
  static constexpr size_t lastLine = ~size_t{0};

  /// As the log spells it.
  std::string file;
  /// Both count from 1, and 0 means that the log gives none. Columns count bytes.
  size_t line = 0;
  size_t column = 0;
  /// That line of the source, if the log shows it. Its tabs may have become spaces.
  std::string echo;
  /// The byte of `echo` that a caret points at, counted like `column`.
  size_t caret = 0;
};

struct LogNote {
  LogPosition position;
  std::string message;
  /// Where a token that came through a macro was written: in the macro's body, or in an argument.
  bool isSpelling = false;
};

/// What a message without a position says about the function that it names.
enum class SymbolFault { None, Undefined, Duplicate };

struct LogEntry {
  Severity severity = Severity::Error;
  LogPosition position;
  std::string message;
  std::vector<LogNote> notes;
  /// The function or kernel that the message is about, if it names one.
  std::string symbol;
  SymbolFault fault = SymbolFault::None;
  /// The compiler's flag for a warning, such as "-Wunused-variable".
  std::string code;
  /// The compiler stopped here.
  bool fatal = false;
  /// The `#include` lines that lead to `position`, outermost first, if the log gives them.
  std::vector<LogPosition> includedFrom;
};

struct ParsedLog {
  /// Without repeats, summaries and chatter.
  std::vector<LogEntry> entries;
  /// The readable part of the summaries and of the lines that no dialect knows.
  std::string remainder;
  /// A summary says that the build failed.
  bool reportsFailure = false;
  /// The log is not blank, yet no line of it was recognised.
  bool unknown = false;

  bool hasError() const;
};

/// `log` need not be UTF-8; all that is returned is.
ParsedLog readLog(std::string_view log);

/// The entries of `readLog`, and its remainder as an error if that is the only sign of a failure.
std::vector<LogEntry> parseLog(std::string_view log);

}  // namespace oclsp
