// What a kernel costs on a device, in words.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "lsp/diagnostics/diagnostic.hpp"
#include "lsp/preprocess/program.hpp"

namespace oclsp {

/// Such as "4 of 16 (registers)".
std::string shortOccupancy(const Occupancy& occupancy);

/// One line of plain text, for a code lens. A figure that has changed reads as in "42 → 57 registers".
std::string kernelSummary(const KernelReport& kernel);

/// Markdown with a card for each report on the kernel `name`. A device in use that has none gets a card that
/// says when the figures will come.
std::string describeKernel(std::string_view name, std::span<const KernelReport> reports,
                           std::span<const DevicePtr> inUse, LinkTime linkTime);

}  // namespace oclsp
