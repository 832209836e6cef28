#include "driver/log/host_statuses.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/encoding.hpp"
#include "base/strings.hpp"
#include "driver/log/dialects/dialects.hpp"
#include "driver/log/line_syntax.hpp"
#include "driver/log/log_text.hpp"
#include "driver/log/status.hpp"

namespace oclsp {
namespace {

/// Of a whole line, and of the word before a status.
constexpr auto failureTopics =
    std::to_array<std::string_view>({"error*", "*error:*", "*fail*", "*opencl*", "*exception*", "*could not*",
                                     "*couldn't*", "*cannot*", "*unable*"});
constexpr auto statusTopics =
    std::to_array<std::string_view>({"*err*", "*status", "*code", "ret*", "result"});

/// Many things beside OpenCL fail with a small negative number.
constexpr int lastCommonNumber = -2;
constexpr auto deviceTopics = std::to_array<std::string_view>({"*opencl*", "*device*", "*platform*"});

/// Identifiers, and numbers with their sign and fraction.
std::vector<std::string_view> wordsAndNumbers(std::string_view line) {
  std::vector<std::string_view> words;
  for (size_t at = 0; at < line.size();) {
    const auto continues = [&](size_t i) {
      return isIdentifierChar(line[i]) ||
             ((line[i] == '-' || line[i] == '.') && i + 1 < line.size() && isDigit(line[i + 1]));
    };
    size_t end = at;
    while (end < line.size() && continues(end)) ++end;
    if (end > at) words.push_back(line.substr(at, end - at));
    at = end + 1;
  }
  return words;
}

bool namesOpenClCall(std::string_view word) {
  return word.size() > 4 && word.starts_with("cl") && word[2] >= 'A' && word[2] <= 'Z';
}

/// Debug builds by Microsoft's compiler fill memory with 0xCC or 0xCD, which consoles show as these.
bool isFillPattern(char32_t code) {
  return code == U'\u2560' || code == U'\u70EB' || code == U'\u5C6F';
}

bool isUnlikelyInText(char32_t code) {
  const bool isControl = code < ' ' && !isSpace(static_cast<char>(code)) && code != '\b' && code != '\a';
  // A console shows other bytes as accented letters, or as the symbols of its code page.
  return isControl || (code >= 0x7F && code <= 0x24F && code != 0xA0) || code == U'\uFFFD' ||
         (code >= U'\u263A' && code <= U'\u266B') || isFillPattern(code);
}

}  // namespace

const StatusEntry* statusSpelled(std::string_view word) {
  int64_t written = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), written);
  if (error == std::errc() && end == word.data() + word.size() && written >= INT32_MIN &&
      written <= UINT32_MAX) {
    // A host may have printed it without its sign, or as an unsigned number.
    const auto number = static_cast<int32_t>(written);
    return statusNumbered(std::min(number, -std::max(number, 0)));
  }
  takePrefix(word, "CL_");
  const auto found = std::ranges::find_if(allStatuses(), [&](const StatusEntry& status) {
    return !status.name.empty() && status.name.substr(3) == word;
  });
  return found == allStatuses().end() ? nullptr : &*found;
}

std::vector<PrintedStatus> statusesIn(std::string_view output) {
  const std::string plain = plainLog(output);
  std::vector<PrintedStatus> found;
  for (const std::string_view line : logLines(plain)) {
    const std::string prose = lowercase(line);
    // What CL_PROGRAM_BUILD_STATUS gives is no status.
    if (contains(prose, "warning") || contains(prose, "build status")) continue;
    if (dialect::looksLikeSource(line) && contains(line, "=") && !contains(line, ":")) continue;
    const std::vector<std::string_view> words = wordsAndNumbers(line);
    const auto call = std::ranges::find_if(words, namesOpenClCall);
    const bool isPlain = call != words.end() || (words.size() == 1 && words.front() == trim(line));
    for (const std::string_view& word : words) {
      const StatusEntry* status = isDigit(word.front()) ? nullptr : statusSpelled(word);
      if (status == nullptr || status->number == 0 ||
          std::ranges::count(found, status->number, &PrintedStatus::number) > 0)
        continue;
      const std::string before = &word == words.data() ? "" : lowercase(*std::prev(&word));
      const bool tellsOfFailure = matchesAny(prose, failureTopics) || matchesAny(before, statusTopics);
      if (isPlain || word.starts_with("CL_") ||
          (tellsOfFailure && (status->number < lastCommonNumber || matchesAny(prose, deviceTopics))))
        found.push_back({status->number, std::string(call != words.end() ? *call : "")});
    }
  }
  return found;
}

bool isGarbled(std::string_view output) {
  const std::string plain = plainLog(output);
  return std::ranges::any_of(logLines(plain), [](std::string_view line) {
    // The host's own heading may come first.
    if (const size_t colon = line.find(':');
        colon != npos &&
        std::ranges::all_of(line.substr(0, colon), [](char c) { return c >= ' ' && c <= '~'; }))
      line.remove_prefix(colon + 1);
    size_t all = 0;
    size_t unlikely = 0;
    for (line = trim(line); !line.empty(); ++all) unlikely += isUnlikelyInText(takeCharacter(line)) ? 1 : 0;
    return unlikely > 0 && unlikely * 4 >= all;
  });
}

}  // namespace oclsp
