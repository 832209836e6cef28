// The state of parsing a log, which each dialect works on: the lines that are left, and the entries so far.
#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "driver/log/line_syntax.hpp"
#include "driver/log/log_entry.hpp"

namespace oclsp {

class LogReader {
 public:
  /// The lines must outlive the reader.
  explicit LogReader(std::span<const std::string_view> lines) : lines_(lines) {}

  bool atEnd() const { return lines_.empty(); }
  /// A line that has not been taken yet. Empty past the end.
  std::string_view peek(size_t ahead = 0) const { return ahead < lines_.size() ? lines_[ahead] : ""; }
  std::string_view take();
  /// Takes a line of source and the caret under it, if they come next, and keeps them in `position`.
  bool takeEcho(LogPosition& position);

  /// A note joins the entry before it, and a remark is dropped together with its notes.
  void add(LogLevel level, LogPosition position, std::string_view message);
  void addNote(LogNote note);
  /// An `#include` line that leads to the next message.
  void addIncluder(LogPosition position);
  /// A line which says that the build failed, but not why.
  void addSummary(std::string_view line);
  void addUnknown(std::string_view line);
  /// The compiler gave up after the last error.
  void markStopped();

  ParsedLog finish() &&;

 private:
  /// Whether the last entry is new and within bounds. This is decided only once its notes are read.
  bool keepsLastEntry();
  void closeEntry();

  std::span<const std::string_view> lines_;
  ParsedLog parsed_;
  bool takesNotes_ = false;
  std::unordered_set<std::string> seen_;
  /// By severity.
  std::array<size_t, 3> counts_{};
  std::vector<LogPosition> includers_;
  /// Clang prints a header's includers only when they differ from those of the message before.
  std::map<std::string, std::vector<LogPosition>> includersByFile_;
  std::vector<std::string_view> remainder_;
};

}  // namespace oclsp
