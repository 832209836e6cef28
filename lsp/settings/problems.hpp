// The mistakes in settings that depend on the disk, or on what the user allows.
#pragma once

#include <vector>

#include "lsp/settings/layers.hpp"

namespace oclsp {

/// Together with those that the text alone shows.
std::vector<Diagnostic> problemsOf(const Layers& layers);

/// A file of the recording that is no longer there, or null.
const Fragment* missingFileOf(const RecordedProgram& program);

}  // namespace oclsp
