// Renames a symbol in the whole project, or says why it cannot.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "lsp/analysis/analysis.hpp"
#include "lsp/diagnostics/diagnostic.hpp"
#include "lsp/ide/cursor.hpp"

namespace oclsp::ide {

struct RenameTarget {
  /// Why the name cannot be renamed, as a sentence. If this is empty, the other members are set.
  std::string refusal;
  Location name;
  analysis::Symbol symbol;
};

RenameTarget renameTargetAt(const analysis::FileSymbols& symbols, const Cursor& cursor);

struct RenameOutcome {
  /// Why nothing is to be renamed, as a sentence.
  std::string refusal;
  /// The reason is that a file changed during the search.
  bool isOutdated = false;
  /// The places that get the new name, by file and position.
  std::vector<Location> names;
  /// What the user should check or change by hand afterwards.
  std::vector<std::pair<Severity, std::string>> notices;
};

void rename(analysis::Analysis& analysis, Project& project, const RenameTarget& target,
            const std::string& newName, const Responder<RenameOutcome>& done);

}  // namespace oclsp::ide
