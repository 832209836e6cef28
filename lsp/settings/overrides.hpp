// Tells where oclsp.json makes a recorded file build in another way than its host did.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "lsp/settings/layers.hpp"

namespace oclsp {

constexpr std::string_view overrideCode = "overrides-recording";

using EntryHasFile = std::function<bool(const ProgramEntry& entry, const std::string& path)>;

/// One warning for each value of the project that leaves a recorded one in none of a file's programs.
std::vector<Diagnostic> overridesOfRecording(const Layers& layers, const EntryHasFile& hasFile);

}  // namespace oclsp
