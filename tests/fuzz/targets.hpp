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

}  // namespace oclsp::fuzz
