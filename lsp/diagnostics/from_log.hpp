// Places what a driver said in the user's files.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "lsp/diagnostics/diagnostic.hpp"
#include "lsp/preprocess/prepared_unit.hpp"

namespace oclsp {

/// Each entry covers its token, or else the function that it names, or else the top of the first unit.
/// Generated names are undone. A compile has one unit, and also gets its `sourceWarnings`; a link has all
/// of them.
std::vector<Diagnostic> placeEntries(std::span<const LogEntry> entries,
                                     std::span<const PreparedUnitPtr> units, DiagnosticKind kind);

/// As `placeEntries`, for a build that a host has made of `unit`.
std::vector<Diagnostic> placeHostEntries(std::span<const LogEntry> entries, const PreparedUnitPtr& unit);

/// Parses and places what a host printed when it built `unit`. There is no status to go by, so output that
/// reports a failure without its cause, or that cannot be made sense of, gives one error that carries it.
std::vector<Diagnostic> diagnoseHostLog(std::string_view log, const PreparedUnitPtr& unit);

/// Parses and places a step's log. A failed step gives at least one error: if the log yields none, that
/// error is not `placed`, names the status, says what it means and carries the readable part of the log.
std::vector<Diagnostic> diagnoseStep(const StepResult& step, std::span<const PreparedUnitPtr> units,
                                     DiagnosticKind kind);

/// For the errors that lie in headers, an InHeader error on each `#include` line that leads to them.
std::vector<Diagnostic> includeEchoes(std::span<const Diagnostic> diagnostics, const PreparedUnit& unit);

}  // namespace oclsp
