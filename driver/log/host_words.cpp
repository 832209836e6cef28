#include "driver/log/host_words.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <vector>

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

/// Phrases that report a successful build. The last ones are those of Intel's CPU runtime and of PyOpenCL.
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

constexpr auto missedSuccesses = std::to_array<std::string_view>(
    {"*!= cl_success*", "*expected cl_success*", "*expected: cl_success*", "*not cl_success*"});

constexpr auto buildTopics =
    std::to_array<std::string_view>({"*build*", "*compil*", "*link*", "*program*", "*kernel*", "*opencl*",
                                     "*cl_*", "*llvm*", "*ptx*", "*backend*"});

constexpr auto countedFailures =
    std::to_array<std::string_view>({"error", "errors", "failed", "failure", "failures"});
constexpr auto zeros = std::to_array<std::string_view>({"0", "no", "none", "zero", "without"});

/// These stand between a word of failure and its value, as in "error norm is 0".
constexpr auto valueLinks =
    std::to_array<std::string_view>({":", "=", "code", "count", "norm", "rate", "is", "was", "of"});

/// A zero after one of these is its number, as in "device 0 failed".
constexpr auto numberedThings = std::to_array<std::string_view>(
    {"device", "gpu", "platform", "program", "kernel", "build", "rank", "thread"});

constexpr auto crashWords = std::to_array<std::string_view>(
    {"panicked", "panic", "traceback", "segmentation fault", "access violation"});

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

/// Words, numbers such as "-1.5e-7", and single marks of punctuation.
class Tokens {
 public:
  explicit Tokens(std::string_view prose) {
    for (prose = trim(prose); !prose.empty(); prose = trim(prose.substr(tokens_.back().size()))) {
      const auto isInWord = [&](size_t at) {
        return isIdentifierChar(prose[at]) ||
               ((prose[at] == '.' || prose[at] == '-') && at + 1 < prose.size() && isDigit(prose[at + 1]));
      };
      size_t end = 0;
      while (end < prose.size() && isInWord(end)) ++end;
      tokens_.push_back(prose.substr(0, std::max<size_t>(end, 1)));
    }
  }

  size_t size() const { return tokens_.size(); }
  bool has(std::string_view token) const { return std::ranges::count(tokens_, token) > 0; }
  /// Empty beyond either end.
  std::string_view operator[](size_t index) const {
    return index < size() ? tokens_[index] : std::string_view();
  }

 private:
  std::vector<std::string_view> tokens_;
};

bool isWord(std::string_view token) {
  return !token.empty() && isIdentifierChar(token.front());
}

bool isSeparator(std::string_view token) {
  return token == ":" || token == "=";
}

/// As in "0 errors", "no build errors" and "0 tests failed", but not in "passed: 0 failed: 3".
bool followsZero(const Tokens& tokens, size_t at) {
  const bool isPlural = tokens[at].ends_with('s');
  if (isSeparator(tokens[at + 1]) && (!isPlural || isSeparator(tokens[at - 2]))) return false;
  if (matchesAny(tokens[at - 1], zeros)) return isPlural || !matchesAny(tokens[at - 2], numberedThings);
  return matchesAny(tokens[at - 2], zeros) && !matchesAny(tokens[at - 3], numberedThings) &&
         isWord(tokens[at - 1]) && (isPlural || tokens[at - 1].ends_with('s'));
}

/// As in "error code: 0", or in a measurement such as "max error = 1.5e-7".
bool hasHarmlessValue(const Tokens& tokens, size_t at) {
  const bool isError = tokens[at].starts_with("error");
  ++at;
  while (matchesAny(tokens[at], valueLinks)) ++at;
  const std::string_view value = tokens[at];
  if (matchesAny(value, zeros) || value == "cl_success") {
    const std::string_view next = tokens[at + 1];
    const bool startsNextCount = value == "0" && isWord(next) && isSeparator(tokens[at + 2]);
    return contains(",;.()|]}", next) || startsNextCount || (isError && next == "error");
  }
  return isError && !value.empty() && isDigit(value.front()) &&
         (contains(value, ".") || contains(value, "e-"));
}

/// Blanks each word of failure that the line itself denies. `tokens` are views of `prose`.
std::string withoutDeniedFailures(const std::string& prose, const Tokens& tokens) {
  std::string rest = prose;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view word = tokens[at];
    if (matchesAny(word, countedFailures) && (followsZero(tokens, at) || hasHarmlessValue(tokens, at)))
      rest.replace(static_cast<size_t>(word.data() - prose.data()), word.size(), word.size(), ' ');
  }
  return rest;
}

/// Tells source from a host's sentence, for a line that ends as source does, such as in a semicolon.
bool isSurelySource(std::string_view line) {
  return line.find_first_of("\"{") != npos || contains(line, "//") || contains(line, "/*") ||
         (contains(line, "=") && !contains(line, " failed") && line.find(':') > line.find('='));
}

}  // namespace

BuildClaim claimOf(std::string_view line) {
  const bool mayBeSource = dialect::looksLikeSource(line);
  if (mayBeSource && isSurelySource(line)) return BuildClaim::None;
  const std::string whole = proseOf(line);
  const Tokens tokens(whole);
  const std::string prose = withoutDeniedFailures(whole, tokens);
  const auto hasOneOf = [&](std::span<const std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return findWord(prose, word) != npos; });
  };
  const bool fails = dialect::speaksOfFailure(prose) || matchesAny(prose, missedSuccesses);
  // CL_BUILD_PROGRAM_FAILURE is -11.
  const bool hasBadStatus = tokens.has("-11");
  if (matchesAny(prose, failedBuilds) || (fails && hasBadStatus) ||
      ((fails || hasBadStatus) && dialect::isSummary(prose)))
    return BuildClaim::BuildFailed;
  if (mayBeSource) return BuildClaim::None;
  if (hasOneOf(crashWords)) return BuildClaim::Failure;
  if (fails) {
    // `proseOf` has removed whatever looks like a path, such as "blur.cl" and "compile/link".
    const bool isOfBuild =
        matchesAny(prose, buildTopics) || findWord(line, ".cl") != npos || findWord(line, "link") != npos;
    return isOfBuild || hasOneOf(troubleWords) ? BuildClaim::Failure : BuildClaim::BareFailure;
  }
  if (prose != whole || tokens.has("cl_success"))
    return contains(prose, "build") ? BuildClaim::BuildSucceeded : BuildClaim::Progress;
  if (matchesAny(prose, goodBuilds)) return BuildClaim::BuildSucceeded;
  if (hasOneOf(troubleWords)) return BuildClaim::Trouble;
  return hasOneOf(progressWords) ? BuildClaim::Progress : BuildClaim::None;
}

bool announcesLog(std::string_view line) {
  constexpr auto headings =
      std::to_array<std::string_view>({"*build log*:", "*build log", "*compiler output:"});
  return matchesAny(lowercase(line), headings);
}

}  // namespace oclsp
