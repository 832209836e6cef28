// Leads from a name to the other places where it stands.
#pragma once

#include <optional>
#include <vector>

#include "lsp/analysis/analysis.hpp"
#include "lsp/ide/cursor.hpp"

namespace oclsp::ide {

enum class JumpTarget { Definition, Declaration, Type };

/// On an `#include`, the target is the start of its file. `symbols` is null if libclang failed.
void findTarget(analysis::Analysis& analysis, Project& project, const analysis::FileSymbols* symbols,
                const Cursor& cursor, JumpTarget target, const Responder<std::vector<Location>>& done);

/// What to search for to find the references of the name at the cursor. Empty if there is no name.
std::optional<analysis::SearchGoal> referenceGoalAt(const analysis::FileSymbols& symbols,
                                                    const Cursor& cursor);

enum class Access { Unknown, Read, Write };

struct Highlight {
  Span span;
  Access access = Access::Unknown;
};

/// The places in the cursor's file that have the same name with the same meaning.
std::vector<Highlight> highlightsAt(const analysis::FileSymbols& symbols, const Cursor& cursor);

/// One for each `#include` of the source whose file was found, in order. They point into `prepared`.
std::vector<const Include*> linksIn(const PreparedUnit& prepared, const SourceId& source);

}  // namespace oclsp::ide
