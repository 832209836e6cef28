// Lines which say that the build failed, in any words. They are shown only if nothing says why.
//   Frontend phase failed compilation.
//   2 errors generated.
#include <algorithm>
#include <array>
#include <string>

#include "base/strings.hpp"
#include "driver/log/dialects/dialects.hpp"

namespace oclsp::dialect {
namespace {

constexpr auto summaries = std::to_array<std::string_view>({
    "*compilation failed*",
    "*failed compilation*",
    "*compiler*failed*",
    "*front*end*failed*",
    "*command failed*",
    "*build failed*",
    "*linking*failed*",
    "*failed to build*",
    "*failed to compile*",
    "*creating kernel*failed*",
    "*too many errors emitted*",
    "*clbuildprogram*",
    "*clcompileprogram*",
    "*cllinkprogram*",
    "*_program_failure*",
    "*compiler build log*",
});

constexpr auto failureWords = std::to_array<std::string_view>({
    "error",
    "errors",
    "failed",
    "failure",
    "fatal",
    "abort",
    "aborted",
    "crashed",
    "exception",
    "compilerexception",
    "segmentation fault",
    "access violation",
    "couldn't",
    "terminated",
});

constexpr auto successes =
    std::to_array<std::string_view>({"0 error*", "* 0 error*", "*no error*", "*cl_success*"});

constexpr auto hostSources = std::to_array<std::string_view>(
    {"*.c", "*.cc", "*.cpp", "*.cxx", "*.cs", "*.go", "*.java", "*.jl", "*.js", "*.py", "*.rs"});

}  // namespace

bool isFromHost(const LogPosition& position, const LevelMark& mark) {
  return position.column == 0 &&
         (contains(mark.after, "clBuildProgram") || matchesAny(position.file, hostSources));
}

bool isSummary(std::string_view message) {
  return matchesAny(lowercase(message), summaries);
}

bool speaksOfFailure(std::string_view text) {
  const auto holds = [&](std::string_view word) { return findWord(text, word) != npos; };
  return std::ranges::any_of(failureWords, holds) || contains(text, "_program_failure");
}

bool looksLikeSource(std::string_view text) {
  return text.ends_with(';') || text.ends_with('{') || text.starts_with("//");
}

bool summary(const LogLine& line, LogReader& reader) {
  const std::string text = lowercase(line.text);
  if (looksLikeSource(text)) return false;
  if (matchesAny(text, successes)) return true;
  if (!speaksOfFailure(text)) return false;
  reader.addSummary(line.text);
  return true;
}

}  // namespace oclsp::dialect
