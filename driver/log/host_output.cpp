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

/// What a host puts before the log of a failed build, and no logger before each of its lines.
constexpr auto failedOpenings = std::to_array<std::string_view>({"Failed:", "*Exception:", "RuntimeError:"});

/// Compilers write "error:" first, or after their own name. Hosts put prose or their own source line there.
bool followsTool(const LevelMark& mark) {
  const std::string_view before = mark.before;
  return before.empty() || before.ends_with("Compiler") ||
         (before.ends_with(':') && !parsePosition(before.substr(0, before.size() - 1)));
}

/// The host's words in a line that goes on with a compiler's warning.
std::string_view wordsBeforeWarning(const dialect::Line& line) {
  const auto mark = std::ranges::find(line.marks, Level::Warning, &LevelMark::level);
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
      if (opensLog && reader_.peek().empty()) claims_.insert(Claim::Progress);
    }
    for (const std::string& words : surroundings) hearOfBuild(words);

    if (failedInLog_ || (claims_.contains(Claim::BareFailure) && !claims_.contains(Claim::Progress)))
      claims_.insert(Claim::Failure);

    ParsedLog parsed = std::move(reader_).finish();
    parsed.reportsFailure = parsed.reportsFailure || claims_.contains(Claim::BuildFailed) ||
                            (claims_.contains(Claim::Failure) && !succeeded());
    parsed.unknown =
        !parsed.reportsFailure && parsed.entries.empty() && !succeeded() &&
        (claims_.contains(Claim::Trouble) || (hasUnknownLine_ && !claims_.contains(Claim::Progress)));
    return parsed;
  }

  bool succeeded() const {
    return claims_.contains(Claim::BuildSucceeded) && !claims_.contains(Claim::BuildFailed);
  }

 private:
  void readLine(const dialect::Line& line, bool opensLog) {
    const std::string_view opening = wordsBeforeWarning(line);
    hearOfBuild(opening);
    if (matchesAny(opening, failedOpenings)) {
      claims_.insert(Claim::Failure);
      reader_.addUnknown(opening);
    }
    if (dialect::chatter(line, reader_)) {
      if (!announcesLog(line.text)) claims_.insert(Claim::Progress);
      if (line.text.ends_with(" started")) isInLog_ = true;
      if (line.text.ends_with(" done")) isInLog_ = failedInLog_ = false;
      if (claimOf(line.text) == Claim::BuildSucceeded) claims_.insert(Claim::BuildSucceeded);
      return;
    }
    if (dialect::readWith(dialect::exact, line, reader_)) {
      // A host's words may also come before "In file included from".
      if (line.marks.empty()) hearOfBuild(line.text);
      claims_.insert(Claim::Progress);
      return;
    }
    if (mayBeCompilers(line) && dialect::unlocated(line, reader_)) return;

    Claim claim = claimOf(line.text);
    if (claim == Claim::None && announcesLog(line.text)) return;
    // What comes right after the heading is the driver's, and so it is about the build.
    if (opensLog && (claim == Claim::Failure || claim == Claim::BareFailure)) claim = Claim::BuildFailed;
    if (opensLog && claim == Claim::None) claim = Claim::Trouble;
    failedInLog_ = failedInLog_ || (isInLog_ && claim == Claim::BareFailure);
    claims_.insert(claim);
    hasUnknownLine_ = hasUnknownLine_ || claim == Claim::None;
    reader_.addUnknown(line.text);
  }

  /// For a line with no position.
  bool mayBeCompilers(const dialect::Line& line) const {
    if (line.marks.empty()) return true;
    const LevelMark& mark = line.marks.front();
    if (mark.level == Level::Note || !followsTool(mark) || mark.after.empty() ||
        dialect::isSummary(mark.after))
      return false;
    const bool isLowercase = mark.word == lowercase(mark.word);
    if (mark.level == Level::Warning) return isLowercase || (takesBareErrors_ && mark.word == "Warning");
    return takesBareErrors_ &&
           (isLowercase || mark.before.ends_with("Compiler") || mark.before.ends_with("():"));
  }

  /// For words that share a line with the log. A logger's level is among them, so only plain ones count.
  void hearOfBuild(std::string_view words) {
    const Claim claim = words.empty() ? Claim::None : claimOf(words);
    if (claim == Claim::BuildFailed) reader_.addUnknown(words);
    if (claim == Claim::BuildFailed || claim == Claim::BuildSucceeded) claims_.insert(claim);
  }

  LogReader reader_;
  bool takesBareErrors_;
  std::set<Claim> claims_;
  bool hasUnknownLine_ = false;
  /// After a log's heading or the start of a stage of the build, until a stage is done.
  bool isInLog_ = false;
  bool failedInLog_ = false;
};

}  // namespace

ParsedLog readHostOutput(std::string_view output) {
  const HostText text = hostText(output);
  const std::vector<std::string_view> lines(text.lines.begin(), text.lines.end());
  OutputReader first(lines, false);
  ParsedLog parsed = first.read(text.surroundings);
  if (parsed.hasError()) return parsed;
  // Only where nothing surer gives the cause can an error with no position be it.
  parsed = OutputReader(lines, true).read(text.surroundings);
  std::erase_if(parsed.entries, [&](const LogEntry& entry) {
    return first.succeeded() && entry.severity == Severity::Error && entry.symbol.empty();
  });
  return parsed;
}

}  // namespace oclsp
