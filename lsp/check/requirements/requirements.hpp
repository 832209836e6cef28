// Tells when a compiler's complaint comes from a missing extension or language version.
#pragma once

#include <span>
#include <vector>

#include "lsp/diagnostics/diagnostic.hpp"
#include "lsp/preprocess/prepared_unit.hpp"

namespace oclsp {

/// Adds a note without a location to each such diagnostic of `device`. It says what is missing, and names the
/// -cl-std, the pragma or the devices among `allDevices` that would work. The message is left alone, so that
/// equal errors of several devices still merge.
void explainRequirements(std::vector<Diagnostic>& diagnostics, const PreparedUnit& prepared,
                         const Device& device, std::span<const DevicePtr> allDevices);

}  // namespace oclsp
