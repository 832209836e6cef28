// The three directives that bring in a file.
#pragma once

#include <optional>
#include <string_view>

namespace oclsp {

enum class Inclusion {
  Plain,
  /// `#include_next` searches on from the include folder that holds its own file.
  Next,
  /// `#import` reads a file only once.
  Import,
};

/// `word` is what follows the `#`.
inline std::optional<Inclusion> inclusionNamed(std::string_view word) {
  if (word == "include") return Inclusion::Plain;
  if (word == "include_next") return Inclusion::Next;
  return word == "import" ? std::optional(Inclusion::Import) : std::nullopt;
}

}  // namespace oclsp
