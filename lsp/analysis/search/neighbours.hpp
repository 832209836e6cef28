// Hosts often join files that oclsp has no settings for. A file that uses a name and never defines it may
// then mean the definition in another file.
#pragma once

#include <string>
#include <vector>

#include "lsp/analysis/search/unit_queue.hpp"
#include "lsp/analysis/search/workspace_files.hpp"

namespace oclsp::analysis {

/// A symbol at file scope, or a field.
struct SharedName {
  /// The name in its definition, or else in a declaration.
  Location at;
  SymbolKind kind = SymbolKind::Variable;
  bool isDefined = false;
};

struct Neighbours {
  /// The programs that must be renamed too. Those that lack the symbol's file have it put first.
  std::vector<ProgramPtr> programs;
  /// The files that got the symbol's file put before them.
  std::vector<SourceId> joined;
  /// Uses that may as well mean something else, and those in excluded files.
  std::vector<Location> undecided;
  /// Why it is unclear what has to be renamed, as a sentence.
  std::string objection;
};

/// Looks through the `files` that none of the `searched` units has read.
Task<Neighbours> findNeighbours(UnitReader& reader, const WorkspaceFiles& files, const UnitQueue& searched,
                                SharedName symbol);

}  // namespace oclsp::analysis
