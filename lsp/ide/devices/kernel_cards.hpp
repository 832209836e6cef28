// What a kernel costs on a device, in words.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "lsp/diagnostics/diagnostic.hpp"
#include "lsp/preprocess/program.hpp"

namespace oclsp {

/// One line of plain text, for a code lens.
std::string kernelSummary(const KernelReport& kernel);

/// Markdown with a card for each report on the kernel `name`. A device in use that has none gets a card that
/// says when the figures will come.
std::string describeKernel(std::string_view name, std::span<const KernelReport> reports,
                           std::span<const DevicePtr> inUse, LinkTime linkTime);

}  // namespace oclsp
