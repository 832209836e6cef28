// Splits build options as hosts write them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "lsp/preprocess/program.hpp"

namespace oclsp {

struct ParsedOption {
  /// The flag and then its arguments, without quotes. -D, -U, -I and -include always have exactly one.
  std::vector<std::string> words;
  /// Which of the texts it starts in, and where.
  size_t item = 0;
  Span span;
  /// Why it cannot be used, if it is malformed.
  std::string mistake;
  /// What had to be read leniently, if anything.
  std::string warning;

  bool is(std::string_view flag) const { return words.front() == flag; }
};

/// Text that was copied from a web page may have no-break spaces and the like. They separate options too,
/// with a warning.
std::vector<ParsedOption> parseOptions(std::string_view text);
/// Splits as a driver does, at ASCII white space only.
std::vector<ParsedOption> parseHostOptions(std::string_view text);
/// An item may hold several options, or a part of one. Within an item, a folder or a macro's value may have
/// spaces without quotes.
std::vector<ParsedOption> parseOptionArray(const std::vector<std::string>& items);
/// The text that `parseOptions` turns back into these words.
std::string spellOption(const std::vector<std::string>& words);

/// What the option sets, such as "-cl-std" for "-cl-std=CL2.0". A later option with the same result replaces
/// it.
std::string identityOfOption(const std::string& text);

/// Names the first character that is not ASCII, such as "U+00A0 (a no-break space)". Empty if there is none.
std::string nameOfOddCharacter(std::string_view text);

/// Splits NAME or NAME=VALUE.
MacroOption parseDefinition(std::string_view definition);
/// Such as "TILE=16", or "!TILE" if it is undefined.
inline std::string variantName(const MacroOption& macro) {
  return macro.value ? macro.name + "=" + *macro.value : "!" + macro.name;
}
/// Why the macro cannot be defined, or empty.
std::string mistakeIn(const MacroOption& macro);

}  // namespace oclsp
