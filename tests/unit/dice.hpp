// Random choices for property tests, the same on every run and platform.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <random>
#include <string>
#include <string_view>

namespace oclsp {

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  /// From 0 to `count` - 1. The standard distributions differ between libraries.
  size_t below(size_t count) { return engine_() % count; }
  bool oneIn(size_t count) { return below(count) == 0; }

  std::string pick(std::initializer_list<std::string_view> choices) {
    return std::string(choices.begin()[below(choices.size())]);
  }

  /// Joins up to `most` of the pieces.
  std::string text(std::initializer_list<std::string_view> pieces, size_t most) {
    std::string joined;
    for (size_t count = below(most + 1); count > 0; --count) joined += pick(pieces);
    return joined;
  }

  /// Characters of every width, and every line ending.
  std::string prose(size_t most) {
    return text({"a", "b", " ", "\t", "é", "€", "😀", "\n", "\r\n", "\r"}, most);
  }

  std::string bytes(size_t most) {
    std::string random(below(most + 1), '\0');
    for (char& byte : random) byte = static_cast<char>(below(256));
    return random;
  }

 private:
  std::mt19937 engine_;
};

}  // namespace oclsp
