// How text is written inside one of the host's string literals.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/fields.hpp"

namespace oclsp {

enum class Escaping {
  Backslash,
  /// A raw string.
  None,
  /// C#'s `@"..."`.
  DoubledQuote,
  /// The argument of a macro that makes a string of it.
  Stringified,
};

struct Quoting {
  Escaping escaping = Escaping::Backslash;
  /// What ends the literal.
  std::string closer = "\"";
  bool multiline = false;
  /// The string goes through a formatter, for which `{{` and `}}`, or `%%`, stand for one character.
  bool doublesBraces = false;
  bool doublesPercent = false;
  OCLSP_SERIALIZED(escaping, closer, multiline, doublesBraces, doublesPercent)

  /// What to write in the literal so that the program gets `code`. Empty if the literal cannot hold it.
  std::optional<std::string> escape(std::string_view code) const;
  /// Whether typing or deleting this text leaves the rest of the literal, and of the host, as it is.
  bool isInert(std::string_view text) const;

  bool operator==(const Quoting&) const = default;
};

}  // namespace oclsp
