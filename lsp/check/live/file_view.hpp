// What the checks of the open files have to say about one document.
#pragma once

#include <string>
#include <vector>

#include "lsp/check/live/open_checks.hpp"

namespace oclsp {

/// What one check found in the document. An open file also gets a mark for an error elsewhere that keeps it
/// from being checked, or that it causes.
std::vector<Diagnostic> programDiagnosticsIn(const SourceId& source, ProgramCheck& check,
                                             const OpenChecks& openChecks);

/// Mistakes in a settings file, and in an open file the settings or the missing device that prevent its
/// check.
std::vector<Diagnostic> settingsProblemsIn(const SourceId& source, const OpenChecks& openChecks,
                                           Project& project);

/// Warnings for what no device and no variant has checked in the document.
std::vector<Diagnostic> omissionsIn(const SourceId& source, const OpenChecks& openChecks, Project& project);

/// Whether some device has compiled the current text. A slow device does not hold back a quick one.
bool isReadyToShow(const SourceId& source, const OpenChecks& openChecks);

/// Why no open file could be checked. Empty if one could, or if none needs it.
std::string obstacleIn(const OpenChecks& openChecks);

}  // namespace oclsp
