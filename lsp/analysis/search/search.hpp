// Follows one symbol through all the programs that share it.
#pragma once

#include <string>
#include <vector>

#include "base/task.hpp"
#include "lsp/analysis/file_symbols.hpp"
#include "lsp/workspace/launches/kernel_directory.hpp"

namespace oclsp::analysis {

class UnitReader;

struct SearchGoal {
  /// One occurrence of the symbol.
  Location origin;
  std::string name;
  /// For a rename: what the symbol is to be called.
  std::string newName;
  /// Stop at the first unit that has a definition.
  bool definitionOnly = false;
  /// The compiler has no symbol at the origin, so spelling and scope decide.
  bool bySpelling = false;
  /// For a kernel, also find where hosts name it.
  bool withLaunches = false;
};

struct Reference {
  Location location;
  Role role = Role::Reference;
  /// No unit's compiler confirmed it, and its spelling and scope leave room for doubt.
  bool doubtful = false;
};

struct SearchResult {
  /// By file and position.
  std::vector<Reference> references;
  std::vector<LaunchName> launches;
  /// For a rename: names of the same spelling, in skipped or broken code, that may mean the symbol too.
  std::vector<Location> undecided;
  /// For a rename: the files that use the name without defining it, and were read as if the host put the
  /// defining file before them.
  std::vector<SourceId> joined;
  /// Why some may be missing, as a sentence. Empty if the search was complete.
  std::string failure;
  /// Why giving it the new name would break something, as a sentence. Empty if nothing speaks against it.
  std::string objection;
};

/// Symbols of two units are one if they share an occurrence, as in a common header, or if the units are
/// linked. A rename is also tried out, on every program that it edits.
Task<SearchResult> search(UnitReader& reader, SearchGoal goal);

}  // namespace oclsp::analysis
