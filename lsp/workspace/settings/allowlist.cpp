#include "lsp/workspace/settings/allowlist.hpp"

#include <algorithm>
#include <string_view>

#include "base/strings.hpp"

namespace oclsp {
namespace {

constexpr std::string_view plainFlags[] = {"-w",
                                           "-g",
                                           "-g0",
                                           "-g1",
                                           "-g2",
                                           "-g3",
                                           "-gline-tables-only",
                                           "-O",
                                           "-O0",
                                           "-O1",
                                           "-O2",
                                           "-O3",
                                           "-O4",
                                           "-O5",
                                           "-Os",
                                           "-Oz",
                                           "-Og",
                                           "-Ofast",
                                           "-pedantic",
                                           "-pedantic-errors",
                                           "-create-library",
                                           "-enable-link-options",
                                           "-legacy",
                                           "-nv-line-info",
                                           "-nv-m32",
                                           "-nv-m64",
                                           "-qcom-accelerate-16-bit"};

/// What may follow "-f", "-fno-", "-m" or "-mno-".
constexpr std::string_view switches[] = {
    "bin-amdil",  "bin-exe",        "bin-llvmir",      "bin-source",      "builtin",
    "cumode",     "fast-math",      "inline",          "kernel-unroller", "kernel-vectorizer",
    "math-errno", "slp-vectorize",  "strict-aliasing", "unroll-loops",    "unsafe-fp-atomics",
    "vectorize",  "wavefrontsize64"};

/// Families of flags that take no value or a number.
constexpr std::string_view families[] = {"-cl-", "-ze-opt-", "-ze-intel-", "-qcom-sched-rule"};

/// Flags whose value follows '=' and is a name, such as "CL2.0".
constexpr std::string_view flagsWithName[] = {"-cl-std",     "-cl-ext",       "-cl-nv-cstd",
                                              "-cl-nv-arch", "-ffp-contract", "-ferror-limit"};

/// Flags whose number may also be the next word.
constexpr std::string_view flagsWithNumber[] = {"-cl-nv-maxrregcount", "-cl-nv-opt-level",
                                                "-cl-intel-num-thread-per-eu",
                                                "-cl-intel-reqd-eu-thread-count"};

/// A vendor's flag with one of these in its name reads or writes files, whatever family it is in.
constexpr std::string_view fileWords[] = {"dump", "file", "path",   "-dir", "plugin", "-load",
                                          "save", "keep", "output", "-log", "-temps", "include"};

bool isOneOf(std::string_view word, std::span<const std::string_view> list) {
  return std::ranges::find(list, word) != list.end();
}

bool isMadeOf(std::string_view word, std::string_view marks) {
  return !word.empty() && std::ranges::all_of(word, [&](char c) {
    return isIdentifierChar(c) || marks.find(c) != std::string_view::npos;
  });
}

bool isNumber(std::string_view word) {
  return !word.empty() && std::ranges::all_of(word, isDigit);
}

bool isSwitch(std::string_view flag) {
  if (!flag.starts_with("-f") && !flag.starts_with("-m")) return false;
  flag.remove_prefix(2);
  return isOneOf(flag.starts_with("no-") ? flag.substr(3) : flag, switches);
}

bool isInFamily(std::string_view flag) {
  const std::string name = lowercase(flag);
  return isMadeOf(flag, "-") &&
         std::ranges::any_of(families, [&](std::string_view family) { return flag.starts_with(family); }) &&
         std::ranges::none_of(fileWords, [&](std::string_view word) { return contains(name, word); });
}

bool isHarmlessWord(std::string_view word) {
  // With a comma, as in -Wp,-MD,FILE, the rest would go to another tool.
  if (word.starts_with("-W")) return isMadeOf(word, "-+=#") && !contains(word, "mappings");
  const size_t equals = word.find('=');
  const std::string_view flag = word.substr(0, equals);
  if (equals == std::string_view::npos) {
    if (isOneOf(flag, flagsWithName) || isOneOf(flag, flagsWithNumber)) return false;
    return isOneOf(flag, plainFlags) || isSwitch(flag) || isInFamily(flag);
  }
  const std::string_view value = word.substr(equals + 1);
  if (isOneOf(flag, flagsWithName)) return isMadeOf(value, flag == "-cl-ext" ? "+-," : "+.");
  return isInFamily(flag) && isNumber(value);
}

bool matches(std::string_view pattern, std::string_view word) {
  if (pattern.ends_with('*')) return word.starts_with(pattern.substr(0, pattern.size() - 1));
  return word == pattern || word.substr(0, word.find('=')) == pattern;
}

}  // namespace

bool isHarmlessOption(std::span<const std::string> words) {
  if (words.size() == 2 && words[0] == "-cl-nv-arch") return isMadeOf(words[1], "");
  if (words.size() == 2) return isOneOf(words[0], flagsWithNumber) && isNumber(words[1]);
  return words.size() == 1 && isHarmlessWord(words[0]);
}

bool isAllowedOption(std::span<const std::string> words, std::span<const std::string> patterns) {
  if (isHarmlessOption(words)) return true;
  // The flag may have one argument. A third word could be anything, so it is refused.
  return !words.empty() && words.size() <= 2 && std::ranges::all_of(words, [](const std::string& word) {
    return isMadeOf(word, "-+=.,:/@#%");
  }) && std::ranges::any_of(patterns, [&](const std::string& pattern) { return matches(pattern, words[0]); });
}

}  // namespace oclsp
