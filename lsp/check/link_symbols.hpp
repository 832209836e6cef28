// What the source alone says about a failed link, for drivers that give no log.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "driver/log/log_entry.hpp"
#include "lsp/diagnostics/diagnostic.hpp"
#include "lsp/preprocess/prepared_unit.hpp"

namespace oclsp {

/// Whether the unit has a definition that other units can call.
bool exports(const PreparedUnit& unit, std::string_view function);

/// Functions that several units export. A macro before a function's name may stand for `static`, so such
/// functions count only with `evenBehindMacros`.
std::vector<LogEntry> duplicateFunctions(std::span<const PreparedUnitPtr> units, bool evenBehindMacros);

/// Functions that are declared and used, and that no unit defines.
std::vector<LogEntry> undefinedFunctions(std::span<const PreparedUnitPtr> units);

/// NVIDIA's compiler only warns of a call to an undeclared function, and leaves the error to the link. This
/// makes that warning an error where nothing in the unit can define the function.
void promoteUndefinedCalls(std::vector<Diagnostic>& diagnostics, const PreparedUnit& unit);

/// The macro call at file scope that most likely pasted the function's name together from its arguments.
std::optional<Location> macroCallMaking(const PreparedUnit& unit, std::string_view function);

/// Gives the cure for a function that the linker misses although `unit` has its `inline` definition.
void noteInlineDefinitions(std::vector<Diagnostic>& diagnostics, const PreparedUnit& unit);

}  // namespace oclsp
