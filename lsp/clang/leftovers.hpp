// Names to which the compiler gave no meaning: in skipped branches, in the bodies of macros, in attributes
// and in code that has errors. A rename that missed them would break the program on another device.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "lsp/language/wire.hpp"

namespace oclsp::language {

struct Vocabulary {
  /// Whether the compiler accounted for the name that stands there.
  std::function<bool(Place)> claimed;
  /// All symbols of a name, as indexes into the findings, in the order of their declarations. Empty for a
  /// name that is not asked about.
  std::function<std::vector<uint32_t>(std::string_view)> symbolsNamed;
  std::function<bool(std::string_view)> wanted;
};

/// Adds those of one file to `findings`, each matched by its spelling and scope or else as a stray, and the
/// parameters of macros.
void matchLeftovers(uint32_t file, std::string_view text, const Vocabulary& vocabulary, Findings& findings);

}  // namespace oclsp::language
