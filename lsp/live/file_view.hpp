// What one file shows, out of all that the checks have found.
#pragma once

#include <string>
#include <vector>

#include "lsp/live/roster.hpp"

namespace oclsp {

/// Merged and sorted. An open file that could not be checked says so, also when the cause lies in another.
std::vector<Diagnostic> diagnosticsIn(const std::string& path, const Roster& roster, Project& project);

/// Whether some device has judged the file as it is now. A slow device holds back no quick one.
bool isReadyToShow(const std::string& path, const Roster& roster);

/// Why no open file could be checked. Empty if one could, or if none needs it.
std::string obstacleIn(const Roster& roster);

}  // namespace oclsp
