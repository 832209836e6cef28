// The formats of compilers' messages. A log may mix them, so each line is offered to every dialect in turn.
// To add one, write its file in this folder and name it here.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "driver/log/log_reader.hpp"

namespace oclsp::dialect {

struct LogLine {
  /// Trimmed, and never empty.
  std::string_view text;
  std::vector<LevelMark> marks;
};

/// Returns false, and leaves the reader alone, if the line is not in its dialect. Otherwise it adds what
/// the line says, and takes the following lines that belong to it.
using ReadLine = bool (*)(const LogLine& line, LogReader& reader);

bool chatter(const LogLine& line, LogReader& reader);
bool pocl(const LogLine& line, LogReader& reader);
bool clang(const LogLine& line, LogReader& reader);
bool edg(const LogLine& line, LogReader& reader);
bool vivante(const LogLine& line, LogReader& reader);
bool vitis(const LogLine& line, LogReader& reader);
bool ptxas(const LogLine& line, LogReader& reader);
bool linker(const LogLine& line, LogReader& reader);
bool unlocated(const LogLine& line, LogReader& reader);
bool summary(const LogLine& line, LogReader& reader);

/// The forms that only compilers and drivers write. The more exact a dialect is, the earlier it comes.
constexpr auto exact = std::to_array<ReadLine>({chatter, pocl, edg, clang, vivante, vitis, ptxas, linker});
/// The forms that a host's own lines may have too.
constexpr auto vague = std::to_array<ReadLine>({unlocated, summary});

inline bool readWith(std::span<const ReadLine> dialects, const LogLine& line, LogReader& reader) {
  return std::ranges::any_of(dialects, [&](ReadLine read) { return read(line, reader); });
}

/// Whether the line is a host's report of a failed call, with a line of the host's own source.
bool isFromHost(const LogPosition& position, const LevelMark& mark);

/// Whether a message only says that some stage of the build failed.
bool isSummary(std::string_view message);

/// Whether a text in lower case has a word such as "failed".
bool speaksOfFailure(std::string_view text);

/// Recognises a line of source that has no caret under it.
bool looksLikeSource(std::string_view text);

}  // namespace oclsp::dialect
