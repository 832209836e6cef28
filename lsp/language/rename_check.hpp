// Reasons to refuse a rename. Each function gives a sentence for the user, or nothing if it sees no reason.
// They go by spelling and scope, and so also cover the branches that the guard's compiler skips.
#pragma once

#include <string>
#include <vector>

#include "lsp/language/survey.hpp"

namespace oclsp::language {

/// Whether a symbol of this kind can be called `name` at all.
std::string objectionToName(const std::string& name, SymbolKind kind);

/// Whether every occurrence that the survey has can be edited.
std::string objectionToEditing(const Survey& survey, const Symbol& symbol);

/// That, and whether any name would come to mean something else. The survey must cover both names.
std::string objectionToRename(const Survey& survey, const Symbol& symbol, const std::string& newName);

/// Whether a branch that the unit skips defines a macro called `newName`, which would take the symbol's place
/// on another device.
std::string objectionOfSkippedMacros(const Assembly& unit, const std::string& name,
                                     const std::string& newName);

/// Whether the place is in a `#define`.
bool isInMacro(const Survey& survey, Place place);

/// As in "main.cl:12".
std::string fileAndLineOf(const Location& location);

/// The strays that are spelled like `symbol`, and stand where they could mean it.
std::vector<Location> straysLike(const Survey& survey, const Symbol& symbol);

}  // namespace oclsp::language
