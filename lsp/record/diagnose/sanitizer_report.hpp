// From Oclgrind's findings to diagnostics in the user's files.
#pragma once

#include <span>
#include <vector>

#include "lsp/record/diagnose/oclgrind_log.hpp"
#include "lsp/record/diagnose/run_sources.hpp"

namespace oclsp {

/// Gives one for each mistake. It leaves out what follows from another, and what Oclgrind is known to get
/// wrong.
std::vector<Diagnostic> describeFindings(std::span<const OclgrindFinding> findings, const Journal& journal,
                                         RunSources& sources);

}  // namespace oclsp
