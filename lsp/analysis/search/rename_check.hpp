// Reasons to refuse a rename. Each function gives a sentence for the user, or nothing if it sees no reason.
// They go by spelling and scope, and so also cover the branches that the compiler skips.
#pragma once

#include <string>
#include <vector>

#include "lsp/analysis/file_symbols.hpp"

namespace oclsp::analysis {

/// Whether a symbol of this kind can be called `name` at all.
std::string objectionToName(const std::string& name, SymbolKind kind);

/// Whether every occurrence in `symbols` can be edited.
std::string objectionToEditing(const FileSymbols& symbols, const Symbol& symbol);

/// As `objectionToEditing`, and also whether any name would come to mean something else. `symbols` must cover
/// both names.
std::string objectionToRename(const FileSymbols& symbols, const Symbol& symbol, const std::string& newName);

/// Whether a branch that the unit skips defines a macro called `newName`, which would take the symbol's place
/// on another device.
std::string objectionOfSkippedMacros(const PreparedUnit& unit, const std::string& name,
                                     const std::string& newName);

/// Whether the place is in a `#define`.
bool isInMacro(const FileSymbols& symbols, FileSpan place);

/// The unresolved names that are spelled like `symbol`, and stand where they could mean it.
std::vector<Location> unresolvedLike(const FileSymbols& symbols, const Symbol& symbol);

}  // namespace oclsp::analysis
