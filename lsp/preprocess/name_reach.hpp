#pragma once

#include <span>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "lsp/preprocess/abridge.hpp"

namespace oclsp {

/// The names that a program's code uses, directly or through macros and functions. It goes by spelling alone,
/// so it takes in too much, and misses only names that `##` makes. The units must outlive it.
class NameReach {
 public:
  /// Starts from all code but the bodies that `isOptional` picks. Those count once their function is named.
  NameReach(std::span<const PreparedUnitPtr> units, const BodyFilter& isOptional);

  /// Counts this name as used.
  void add(std::string_view name);
  bool contains(std::string_view name) const { return reached_.contains(name); }
  bool isMacro(std::string_view name) const { return macros_.contains(name); }

 private:
  /// Returns the code that is not optional.
  std::vector<TokenRange> read(const SourceFile& file, const BodyFilter& isOptional);
  void follow(std::vector<TokenRange> pending);

  /// The bodies of macros and of optional functions.
  std::unordered_multimap<std::string_view, TokenRange> bodies_;
  std::unordered_set<std::string_view> macros_;
  std::unordered_set<std::string_view> reached_;
};

}  // namespace oclsp
