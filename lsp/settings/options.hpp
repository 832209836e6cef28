// Splits build options as hosts write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "lsp/source/program.hpp"

namespace oclsp {

struct Option {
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

/// A no-break space or the like, as comes with text from a web page, parts options too, with a warning.
std::vector<Option> parseOptions(std::string_view text);
/// As a driver reads them, for which such a space is none.
std::vector<Option> parseHostOptions(std::string_view text);
/// An item may hold several options, or a part of one. Within an item, a folder or a macro's value may have
/// spaces without quotes.
std::vector<Option> parseOptionArray(const std::vector<std::string>& items);
/// The text that `parseOptions` turns back into these words.
std::string spellOption(const std::vector<std::string>& words);

/// Options of one identity contradict each other.
std::string identityOfOption(const std::string& text);

/// Names the first character that is not ASCII, such as "U+00A0 (a no-break space)". Empty if there is none.
std::string nameOfOddCharacter(std::string_view text);

/// Splits NAME or NAME=VALUE.
MacroOption parseDefinition(std::string_view definition);
/// Why the macro cannot be defined, or empty.
std::string mistakeIn(const MacroOption& macro);

}  // namespace oclsp
