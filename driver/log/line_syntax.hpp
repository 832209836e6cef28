// The pieces that lines of several dialects are made of.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "driver/log/log_entry.hpp"

namespace oclsp {

enum class LogLevel { Fatal, Error, Warning, Note, Remark };

/// A word such as "error" and its colon, with the text on either side.
struct LevelMark {
  LogLevel level;
  std::string_view before;
  /// As the log spells it, such as "Error" or "fatal error".
  std::string_view word;
  std::string_view after;
};

/// The first few marks in a line. There may be several where a host puts its own words before the log.
std::vector<LevelMark> levelMarks(std::string_view line);

/// Reads the whole of `text` as FILE:LINE, FILE:LINE:COLUMN, FILE(LINE) or FILE(LINE,COLUMN).
std::optional<LogPosition> parsePosition(std::string_view text);

/// Only carets, tildes and white space, with at least one of the first two.
bool isCaretLine(std::string_view line);

/// Whether the whole line fits one of the patterns, in which `*` stands for any text.
bool matchesAny(std::string_view line, std::span<const std::string_view> patterns);

}  // namespace oclsp
