// What a compiler notes about its kernels: AMD's as MessagePack, which comgr reads, and Intel's as YAML.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace oclsp {

/// A string, a list or a map.
struct Metadata {
  std::string text;
  std::vector<Metadata> items;
  /// Of a map, one for each item.
  std::vector<std::string> keys;

  /// Empty if there is no such key.
  const Metadata& operator[](std::string_view key) const;
  /// Zero if it is none.
  uint64_t number() const;
  /// The first three numbers of a list, with zeros for those that it lacks.
  std::array<uint64_t, 3> dimensions() const;
  bool flag() const { return text == "1" || text == "true"; }
};

/// Reads the little of YAML that LLVM writes: maps and lists by indentation, and `[ 1, 2 ]`.
Metadata readYaml(std::string_view text);

}  // namespace oclsp
