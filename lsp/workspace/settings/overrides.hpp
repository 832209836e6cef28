// Tells where oclsp.json makes a recorded file build in another way than its host did.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "lsp/workspace/settings/settings_layers.hpp"

namespace oclsp {

constexpr std::string_view overrideCode = "overrides-recording";

using EntryHasFile = std::function<bool(const ProgramEntry& entry, const SourceId& source)>;

/// Warns at each value in oclsp.json that replaces a recorded value in all the programs of a file.
std::vector<Diagnostic> overridesOfRecording(const SettingsLayers& layers, const EntryHasFile& hasFile);

}  // namespace oclsp
