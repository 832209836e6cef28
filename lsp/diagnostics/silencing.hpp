// The two ways to turn a lint off: the settings, and a comment.
#pragma once

#include <vector>

#include "lsp/diagnostics/diagnostic.hpp"
#include "lsp/preprocess/program.hpp"

namespace oclsp {

/// Drops the lints and the warnings about launches that the settings turn off, or that have
/// `oclsp: ignore CODE` on their own line or the one before.
void dropSilenced(std::vector<Diagnostic>& diagnostics, const LintSettings& settings);

}  // namespace oclsp
