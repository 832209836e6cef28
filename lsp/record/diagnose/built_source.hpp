// A source as a host gave it to the driver, with the way back to the user's files and strings.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "lsp/diagnostics/diagnostic.hpp"
#include "lsp/preprocess/prepared_unit.hpp"
#include "lsp/preprocess/source_file.hpp"
#include "lsp/record/diagnose/alignment.hpp"

namespace oclsp {

/// The text that the driver got, as a buffer of its own.
struct GivenText {
  SourcePtr file;
  /// One for each of its tokens.
  std::vector<std::optional<TokenOrigin>> origins;
  /// The candidates that those name.
  std::map<size_t, SourcePtr> candidates;

  /// Empty where the host has generated the text.
  std::optional<Location> originOf(Span span) const;
};

struct BuiltSource {
  /// Its places are in `texts`, or in headers on the disk.
  PreparedUnitPtr unit;
  /// The main source, and then the headers that the host embeds.
  std::vector<GivenText> texts;

  const GivenText& main() const { return texts.front(); }
  /// Empty where the host has generated the text.
  std::optional<Location> originOf(const Location& location) const;
  /// The name in the definition of a function, as a place in the unit.
  std::optional<FunctionSite> definitionOf(std::string_view function) const;
};

/// Moves a diagnostic and its notes from the texts of these sources to the user's. One in generated text goes
/// to `otherwise`, and quotes its line.
void moveToOrigins(Diagnostic& diagnostic, std::span<const BuiltSource* const> sources,
                   const Location& otherwise);

}  // namespace oclsp
