// One unit as the driver will see it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "driver/build.hpp"
#include "lsp/preprocess/program.hpp"
#include "lsp/preprocess/source_map.hpp"

namespace oclsp {

struct Include {
  /// What follows `#include`: the name with its quotes, or the macros that compute it. Empty for -include,
  /// and for a line in text that comes from no file.
  std::optional<Location> at;
  /// The name, once computed.
  std::string name;
  /// Empty if no file was found, or none could be read.
  SourceId target;
  /// What the compiler sees in place of the name. Empty if the line was left alone, dropped or inlined.
  std::string generatedName;
  /// Why there is no target, where "file not found" would mislead: a limit, a device file, several matches.
  std::string problem;
  /// Not in a branch of `#if` that is known to be skipped.
  bool live = false;
  /// The include that brought in the file of this one, as an index. Empty in a fragment of the main source.
  std::optional<size_t> parent;
};

/// Found by its shape alone, with no macros expanded.
struct FunctionSite {
  Location name;
  /// From its first token to the closing brace or semicolon, in the same file.
  Span extent;
  bool isDefinition = false;
  /// Spelled with `kernel`, or with a macro that has that word in its name.
  bool isKernel = false;
  /// `static` or `inline`, so other units may have their own.
  bool isLocal = false;
  /// Not in a branch of `#if` that is known to be skipped.
  bool live = true;
};

struct FunctionShape;
struct IncludeGraph;

struct PreparedUnit {
  Unit unit;
  UnitSource source;
  SourceMap map;
  /// In the order in which the compiler meets them.
  std::vector<Include> includes;
  /// Why the unit cannot be built at all, such as a fragment that cannot be read. Then `source` is no use.
  std::string problem;
  /// The `#include` that is to blame for it, if one is.
  std::optional<Location> problemAt;
  /// An include was looked for in the whole workspace before that was indexed.
  bool awaitsIndex = false;
  /// Macros that the device may predefine and that were taken to be undefined, if a computed or conditional
  /// include could depend on them. Ask the device and prepare the unit again.
  std::vector<std::string> assumedMacros;
  /// For each of `map.sources`, the spans of its `code()` that `#if` skips every time that it is read. Those
  /// inside self-contained function bodies are not listed.
  std::vector<std::vector<Span>> skipped;

  std::shared_ptr<const IncludeGraph> graph;
  /// The headers are a part of the main text.
  bool isInlined = false;

  /// Sets the texts of `source` to those of the map's files.
  void takeSourceFromMap();

  /// Null if the source is not a part of this unit.
  const SourceFile* fileAt(const SourceId& id) const;
  /// The function whose braces enclose a place in one of the unit's files, or null.
  const FunctionShape* bodyAt(const Location& place) const;
  /// Whether the compiler is expected to read the source, and not only to skip an include of it.
  bool reads(const SourceId& id) const;
  /// Whether an offset in the code of one of `map.sources` lies outside its `skipped` spans.
  bool seemsReached(size_t sourceIndex, size_t offset) const;
  /// The text of the source's document when the unit was prepared, or null.
  TextPtr textOf(const SourceId& id) const;
  /// The first line of the unit's own source that is not blank. Messages with no position are shown there.
  Location top() const;
  /// Declarations and definitions, live ones first. An empty name gives all.
  std::vector<FunctionSite> functions(std::string_view name = {}) const;
  /// Each use of an identifier outside comments and strings, live ones first.
  std::vector<Location> occurrences(std::string_view identifier) const;
};

using PreparedUnitPtr = std::shared_ptr<const PreparedUnit>;

/// Whether a header is missing, which may appear without any file of the unit changing.
bool lacksHeader(const PreparedUnit& prepared);

/// The first line of `text` that is not blank.
Location topOf(SourceId id, TextPtr text);

}  // namespace oclsp
