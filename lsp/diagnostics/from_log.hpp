// Places what a driver said in the user's files.
#pragma once

#include <span>
#include <vector>

#include "lsp/diagnostics/diagnostic.hpp"
#include "lsp/diagnostics/locator.hpp"
#include "lsp/source/assembly.hpp"

namespace oclsp {

/// Each entry covers its token, or else the function that it names, or else the top of the first unit.
/// Generated names are undone. A compile has one unit; a link has all of them.
std::vector<Diagnostic> placeEntries(std::span<const LogEntry> entries, std::span<const AssemblyPtr> units,
                                     DiagnosticKind kind);

/// The same for the log of a build that oclsp did not make.
std::vector<Diagnostic> placeEntries(std::span<const LogEntry> entries, std::span<const AssemblyPtr> units,
                                     DiagnosticKind kind, const Locator& locator);

/// Parses and places a step's log. A failed step gives at least one error: if the log yields none, that
/// error is not `placed`, names the status, says what it means and carries the readable part of the log.
std::vector<Diagnostic> diagnoseStep(const StepResult& step, std::span<const AssemblyPtr> units,
                                     DiagnosticKind kind);

/// For the errors that lie in headers, an InHeader error on each `#include` line that leads to them.
std::vector<Diagnostic> includeEchoes(std::span<const Diagnostic> diagnostics, const Assembly& unit);

}  // namespace oclsp
