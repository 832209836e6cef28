#include "driver/log/host_words.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <string>

#include "base/strings.hpp"
#include "driver/log/dialects/dialects.hpp"
#include "driver/log/line_syntax.hpp"

namespace oclsp {
namespace {

constexpr auto failedBuilds = std::to_array<std::string_view>({
    "*error building*",
    "*error compiling*",
    "*error linking*",
    "*error*while building*",
    "*error*while compiling*",
    "*error*while linking*",
    "*build error*",
    "*compile error*",
    "*compilation error*",
    "*build failure*",
    "*compil* failure*",
    "*program failure*",
    "*building*failed*",
    "*not build*",
    "*not compile*",
    "*n't build*",
    "*n't compile*",
    "*unable to build*",
    "*unable to compile*",
    "*build*unsuccessful*",
    "*build*not succe*",
    "*build status* -*",
    "*cl_build_error*",
    "*invalid_build_options*",
    "*error generated*",
    "*errors generated*",
    "*error* detected in the compilation*",
});

/// The last of them are said only of a program that was built: by Intel's CPU runtime, and by PyOpenCL.
constexpr auto goodBuilds = std::to_array<std::string_view>({
    "*buil*succe*",
    "*succe*buil*",
    "*compil*succe*",
    "*succe*compiled*",
    "*build ok*",
    "*build status* 0",
    "*device build done",
    "*kernel * was * vectorized*",
    "*compilerwarning:*",
});

constexpr auto absentFailures = std::to_array<std::string_view>({
    "0 error*",
    "* 0 error*",
    "0 failed*",
    "* 0 failed*",
    "*no error*",
    "*without error*",
    "*cl_success*",
});

constexpr auto crashWords = std::to_array<std::string_view>({"panicked", "panic", "traceback"});

constexpr auto troubleWords = std::to_array<std::string_view>(
    {"invalid", "illegal", "unsupported", "not supported", "unrecognized", "insufficient", "exceeds"});

constexpr auto progressWords =
    std::to_array<std::string_view>({"success", "successful", "successfully", "succeeded", "done", "ok",
                                     "pass", "passed", "built", "compiled", "log is empty"});

/// In lower case, and without the paths, whose names mean nothing.
std::string proseOf(std::string_view line) {
  std::string prose;
  for (const std::string_view word : split(line, ' ')) {
    if (word.find_first_of("/\\") == npos && !contains(word, ".cl")) prose.append(word).append(" ");
  }
  return lowercase(trim(prose));
}

/// As in "error code: 0", or in a measurement such as "max error = 1.5e-7".
bool countsNoError(std::string_view prose) {
  const size_t found = prose.rfind("error");
  if (found == npos) return false;
  prose.remove_prefix(found);
  for (const std::string_view part : {"error", "s", " code", " ", ":", "=", " "}) takePrefix(prose, part);
  const auto number = takeNumber(prose);
  return number &&
         (prose.size() > 1 && prose[0] == '.' ? isDigit(prose[1]) : *number == 0 && prose.size() < 2);
}

}  // namespace

Claim claimOf(std::string_view line) {
  if (dialect::looksLikeSource(line)) return Claim::None;
  const std::string prose = proseOf(line);
  const auto hasOneOf = [&](std::span<const std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return findWord(prose, word) != npos; });
  };
  if (matchesAny(prose, absentFailures) || countsNoError(prose))
    return contains(prose, "build") ? Claim::BuildSucceeded : Claim::Progress;
  const bool fails = dialect::speaksOfFailure(prose);
  const bool hasBadStatus = contains(prose, " -11") || contains(prose, "(-11");
  if (matchesAny(prose, failedBuilds) || ((fails || hasBadStatus) && dialect::isSummary(prose)))
    return Claim::BuildFailed;
  if (fails || hasOneOf(crashWords)) return Claim::Failure;
  if (matchesAny(prose, goodBuilds)) return Claim::BuildSucceeded;
  if (hasOneOf(troubleWords)) return Claim::Trouble;
  return hasOneOf(progressWords) ? Claim::Progress : Claim::None;
}

bool announcesLog(std::string_view line) {
  constexpr auto headings =
      std::to_array<std::string_view>({"*build log*:", "*build log", "*compiler output:"});
  return matchesAny(lowercase(line), headings);
}

}  // namespace oclsp
