// One unit as the driver will see it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "driver/build.hpp"
#include "lsp/source/program.hpp"
#include "lsp/source/source_map.hpp"

namespace oclsp {

struct Include {
  /// What follows `#include`: the name with its quotes, or the macros that compute it. Empty for -include,
  /// and for a line in text that comes from no file.
  std::optional<Location> at;
  /// The name, once computed.
  std::string name;
  /// Empty if no file was found, or none could be read.
  std::string target;
  /// What the compiler sees in place of the name. Empty if the line was left alone, dropped or inlined.
  std::string generatedName;
  /// Why there is no target, where "file not found" would mislead: a limit, a device file, several matches.
  std::string problem;
  /// Reached, as far as can be told without the compiler.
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

struct IncludeGraph;

struct Assembly {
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
  /// include could depend on them. Ask the device and assemble again.
  std::vector<std::string> assumedMacros;
  /// Spans of each source's `code()` that `#if` skips whenever the file is read, but for most of those inside
  /// functions, in the order of `map.sources`.
  std::vector<std::vector<Span>> skipped;

  std::shared_ptr<const IncludeGraph> graph;

  /// Sets the texts of `source` to those of the map's files.
  void takeSourceFromMap();

  /// The file at `path`, or null if it is no part of this unit.
  const SourceFile* fileAt(std::string_view path) const;
  /// Whether the compiler is expected to read `path`, and not only to skip an include of it.
  bool reads(std::string_view path) const;
  /// The text that `path` had, or null if it is no part of this unit.
  TextPtr textOf(std::string_view path) const;
  /// The first line of the unit's own file that has any text: the place for a message that has no other.
  Location top() const;
  /// Declarations and definitions, live ones first. An empty name gives all.
  std::vector<FunctionSite> functions(std::string_view name = {}) const;
  /// Each use of an identifier outside comments and strings, live ones first.
  std::vector<Location> occurrences(std::string_view identifier) const;
};

using AssemblyPtr = std::shared_ptr<const Assembly>;

/// The first line of `text` that is not blank.
Location topOf(std::string path, TextPtr text);

}  // namespace oclsp
