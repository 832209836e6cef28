// The mistakes in settings that depend on the disk, or on what the user allows.
#pragma once

#include <vector>

#include "lsp/workspace/settings/settings_layers.hpp"

namespace oclsp {

/// The result also has the `problems` of each layer.
std::vector<Diagnostic> problemsOf(const SettingsLayers& layers);

/// A file of the recording that is no longer there, or null.
const Fragment* missingFileOf(const RecordedProgram& program);

}  // namespace oclsp
