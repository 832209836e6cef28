// What the fuzzer feeds its inputs to. The unit tests replay tests/fuzz/seeds through the same functions.
#pragma once

#include <span>
#include <string_view>

namespace oclsp::fuzz {

struct Target {
  /// Also the name of its folder of seeds.
  std::string_view name;
  /// Throws if the result breaks a promise that the parser makes.
  void (*run)(std::string_view input);
};

std::span<const Target> targets();

// host_targets.cpp, which needs tree-sitter's grammars.
void hosts(std::string_view input);
void quoting(std::string_view input);

// run_targets.cpp
void hostOutput(std::string_view input);
void journalEvents(std::string_view input);
void oclgrindLog(std::string_view input);
void alignment(std::string_view input);

// code_targets.cpp
void elf(std::string_view input);
void listings(std::string_view input);
void bitcode(std::string_view input);

}  // namespace oclsp::fuzz
