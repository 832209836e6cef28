// Follows a unit's directives as the preprocessor would, to learn which file each `#include` means.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "lsp/preprocess/prepare.hpp"
#include "lsp/syntax/directive.hpp"

namespace oclsp {

/// One pass of the preprocessor through one file.
struct Reading {
  struct Step {
    /// An `#include` of the file.
    const Directive* directive = nullptr;
    /// Into the graph's includes.
    size_t include = 0;
    /// What the line brings in. For a file that is skipped here, an earlier reading of it.
    std::optional<size_t> reading;
    /// The host removes the line.
    bool dropped = false;
    Inclusion inclusion = Inclusion::Plain;
  };

  SourcePtr file;
  bool live = false;
  std::vector<Step> steps;
  /// What the driver gets in place of text that it would misjudge, such as a use of `__has_include`.
  std::vector<std::pair<Span, std::string>> rewrites;
  /// The files that computed includes led to, here and below. Readings of one file that agree in this can
  /// share one embedded header.
  std::string computedTargets;
};

struct IncludeGraph {
  std::vector<Reading> readings;
  /// The readings that make up the main source, in order.
  std::vector<size_t> fragments;
  /// The files that an `#import` names, which are read as if they had `#pragma once`.
  std::set<const SourceFile*> imported;
  /// Where each header that was not found was sought, as a note, by the index of its include.
  std::map<size_t, std::string> searches;
  /// The macros that are safe to pass as -D. The others become `#define` lines atop the main source.
  std::string macroOptions;
  /// The unit so far. `prepare` fills in its `source`, `map.files` and `graph`.
  PreparedUnit facts;

  bool hasOnceMark(const SourceFile& file) const {
    return file.outline().pragmaOnce || imported.contains(&file);
  }
};

IncludeGraph followIncludes(const Unit& unit, SourceProvider& sources, const MacroValues* deviceMacros);

/// `edited` differs from the source with its id only within a body that has no directives.
IncludeGraph withEditedBody(IncludeGraph graph, const SourcePtr& edited);

}  // namespace oclsp
