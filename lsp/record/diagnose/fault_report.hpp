// From the calls that went wrong in a run to diagnostics.
#pragma once

#include <span>
#include <vector>

#include "base/os/foreground.hpp"
#include "lsp/record/diagnose/run_sources.hpp"

namespace oclsp {

/// Leaves out what the host only tried, and the calls that looked wrong with no ill effect.
std::vector<HostFault> faultsToReport(const Journal& journal, const ForegroundEnd& end);

/// In the order of the faults. Each is followed by the compiler's own diagnostics, if it has any.
std::vector<Diagnostic> describeFaults(std::span<const HostFault> faults, RunSources& sources);

/// Such as " (12 times)", or nothing for once.
std::string timesPhrase(size_t count);

}  // namespace oclsp
