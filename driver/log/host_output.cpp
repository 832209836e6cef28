#include "driver/log/host_output.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "base/strings.hpp"
#include "driver/log/dialects/dialects.hpp"
#include "driver/log/host_text.hpp"
#include "driver/log/host_words.hpp"
#include "driver/log/log_text.hpp"

namespace oclsp {
namespace {

/// Hosts print these before the log of a failed build. Loggers do not use them as the prefix of every line.
constexpr auto failedOpenings = std::to_array<std::string_view>({"Failed:", "*Exception:", "RuntimeError:"});

/// Compilers write "error:" first, or after their own name. A host puts prose or its own file and line before
/// it.
bool followsTool(const LevelMark& mark) {
  const std::string_view before = mark.before;
  return before.empty() || before.ends_with("Compiler") ||
         (before.ends_with(':') && !parsePosition(before.substr(0, before.size() - 1)));
}

/// What the host printed before a compiler's warning on the same line.
std::string_view wordsBeforeWarning(const dialect::LogLine& line) {
  const auto mark = std::ranges::find(line.marks, LogLevel::Warning, &LevelMark::level);
  if (mark == line.marks.end()) return {};
  const std::string_view before = mark->before;
  const bool endsInPosition = before.ends_with(':') && parsePosition(before.substr(0, before.size() - 1));
  return endsInPosition ? trim(before.substr(0, before.rfind(' ') + 1)) : before;
}

class OutputReader {
 public:
  /// With `takesBareErrors`, a line such as "error: text" is taken for a compiler's.
  OutputReader(std::span<const std::string_view> lines, bool takesBareErrors)
      : reader_(lines), takesBareErrors_(takesBareErrors) {}

  ParsedLog read(std::span<const std::string> surroundings) {
    bool opensLog = false;
    while (!reader_.atEnd()) {
      const std::string_view text = trim(reader_.take());
      if (!text.empty()) readLine({text, levelMarks(text)}, opensLog);
      opensLog = announcesLog(text);
      isInLog_ = isInLog_ || opensLog;
      if (opensLog && reader_.peek().empty()) claims_.insert(BuildClaim::Progress);
    }
    for (const std::string& words : surroundings) hearOfBuild(words);

    if (failedInLog_ ||
        (claims_.contains(BuildClaim::BareFailure) && !claims_.contains(BuildClaim::Progress)))
      claims_.insert(BuildClaim::Failure);

    ParsedLog parsed = std::move(reader_).finish();
    parsed.reportsFailure = parsed.reportsFailure || claims_.contains(BuildClaim::BuildFailed) ||
                            (claims_.contains(BuildClaim::Failure) && !succeeded());
    parsed.unknown = !parsed.reportsFailure && parsed.entries.empty() && !succeeded() &&
                     (claims_.contains(BuildClaim::Trouble) ||
                      (hasUnknownLine_ && !claims_.contains(BuildClaim::Progress)));
    return parsed;
  }

  bool succeeded() const {
    return claims_.contains(BuildClaim::BuildSucceeded) && !claims_.contains(BuildClaim::BuildFailed);
  }

 private:
  void readLine(const dialect::LogLine& line, bool opensLog) {
    const std::string_view opening = wordsBeforeWarning(line);
    hearOfBuild(opening);
    if (matchesAny(opening, failedOpenings)) {
      claims_.insert(BuildClaim::Failure);
      reader_.addUnknown(opening);
    }
    if (dialect::chatter(line, reader_)) {
      if (!announcesLog(line.text)) claims_.insert(BuildClaim::Progress);
      if (line.text.ends_with(" started")) isInLog_ = true;
      if (line.text.ends_with(" done")) isInLog_ = failedInLog_ = false;
      if (claimOf(line.text) == BuildClaim::BuildSucceeded) claims_.insert(BuildClaim::BuildSucceeded);
      return;
    }
    if (dialect::readWith(dialect::exact, line, reader_)) {
      // A host's words may also come before "In file included from".
      if (line.marks.empty()) hearOfBuild(line.text);
      claims_.insert(BuildClaim::Progress);
      return;
    }
    if (mayBeCompilers(line) && dialect::unlocated(line, reader_)) return;

    BuildClaim claim = claimOf(line.text);
    if (claim == BuildClaim::None && announcesLog(line.text)) return;
    // What comes right after the heading is the driver's, and so it is about the build.
    if (opensLog && (claim == BuildClaim::Failure || claim == BuildClaim::BareFailure))
      claim = BuildClaim::BuildFailed;
    if (opensLog && claim == BuildClaim::None) claim = BuildClaim::Trouble;
    failedInLog_ = failedInLog_ || (isInLog_ && claim == BuildClaim::BareFailure);
    claims_.insert(claim);
    hasUnknownLine_ = hasUnknownLine_ || claim == BuildClaim::None;
    reader_.addUnknown(line.text);
  }

  /// Whether a line that has no position may come from the compiler, and not from the host.
  bool mayBeCompilers(const dialect::LogLine& line) const {
    if (line.marks.empty()) return true;
    const LevelMark& mark = line.marks.front();
    if (mark.level == LogLevel::Note || !followsTool(mark) || mark.after.empty() ||
        dialect::isSummary(mark.after))
      return false;
    const bool isLowercase = mark.word == lowercase(mark.word);
    if (mark.level == LogLevel::Warning) return isLowercase || (takesBareErrors_ && mark.word == "Warning");
    return takesBareErrors_ &&
           (isLowercase || mark.before.ends_with("Compiler") || mark.before.ends_with("():"));
  }

  /// Notes what the host says of the build on a line that also holds a part of the log. These words include a
  /// logger's level, such as ERROR, so only a clear statement about the build counts.
  void hearOfBuild(std::string_view words) {
    const BuildClaim claim = words.empty() ? BuildClaim::None : claimOf(words);
    if (claim == BuildClaim::BuildFailed) reader_.addUnknown(words);
    if (claim == BuildClaim::BuildFailed || claim == BuildClaim::BuildSucceeded) claims_.insert(claim);
  }

  LogReader reader_;
  bool takesBareErrors_;
  std::set<BuildClaim> claims_;
  bool hasUnknownLine_ = false;
  /// After a log's heading or the start of a stage of the build, until a stage is done.
  bool isInLog_ = false;
  bool failedInLog_ = false;
};

}  // namespace

ParsedLog readHostOutput(std::string_view output) {
  const CleanedOutput text = cleanedOutput(output);
  const std::vector<std::string_view> lines(text.lines.begin(), text.lines.end());
  OutputReader first(lines, false);
  ParsedLog parsed = first.read(text.surroundings);
  if (parsed.hasError()) return parsed;
  // An error without a position is taken for the cause only if nothing more certain was found.
  parsed = OutputReader(lines, true).read(text.surroundings);
  std::erase_if(parsed.entries, [&](const LogEntry& entry) {
    return first.succeeded() && entry.severity == Severity::Error && entry.symbol.empty();
  });
  return parsed;
}

}  // namespace oclsp
