// Says for each file of a check of many programs how much of it was checked.
#pragma once

#include <set>
#include <span>

#include "lsp/check/batch/report.hpp"
#include "lsp/check/coverage/kernel_coverage.hpp"

namespace oclsp {

/// Adds the warnings for what no build checked, and the state of each of `wantedFiles` and of each other file
/// that has a kernel. The report must have the builds' own diagnostics already.
void reportCoverage(Report& report, std::span<const UnitCoverage* const> builds,
                    const std::set<SourceId>& wantedFiles);

}  // namespace oclsp
