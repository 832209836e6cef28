// Explains a run in which the layer saw nothing.
#pragma once

#include <span>
#include <string>

#include "lsp/record/diagnose/run_sources.hpp"

namespace oclsp {

/// A loader that finds no platform starts no layer. So this looks for platforms itself, as the host would. If
/// there are some, the result says that the run was not checked.
Diagnostic explainUnseenRun(std::span<const std::string> command, int status, RunSources& sources);

/// A warning that something was not checked, about no file.
Diagnostic uncheckedRun(const std::string& reason);

}  // namespace oclsp
