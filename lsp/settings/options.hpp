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

  bool is(std::string_view flag) const { return words.front() == flag; }
};

std::vector<Option> parseOptions(std::string_view text);
/// An item may hold several options, or a part of one. Within an item, a folder or a macro's value may have
/// spaces without quotes.
std::vector<Option> parseOptionArray(const std::vector<std::string>& items);
/// The text that `parseOptions` turns back into these words.
std::string spellOption(const std::vector<std::string>& words);

/// Splits NAME or NAME=VALUE.
MacroOption parseDefinition(std::string_view definition);
/// Why the macro cannot be defined, or empty.
std::string mistakeIn(const MacroOption& macro);

}  // namespace oclsp
