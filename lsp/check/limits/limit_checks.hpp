// Finds what drivers build without complaint and then refuse to launch.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "lsp/diagnostics/diagnostic.hpp"

namespace oclsp {

/// The code of the hint on a kernel that spills registers.
inline constexpr std::string_view spillCode = "register-spill";

/// Each diagnostic stands on the kernel's name and gives the used and the allowed amount. Where a driver's
/// figures are known to be unreliable it is a warning, or is left out. The caller sets devices and variants.
/// `userTypeBytes` is the size of the structs and typedefs that the kernel takes by value.
std::vector<Diagnostic> checkLimits(const KernelReport& kernel, const Device& device, uint64_t userTypeBytes);

/// The most work-items that any kernel may have in one work-group. Zero if the device does not tell.
uint64_t workGroupLimit(const Device& device);

/// Rusticl 22.3 gives twice the size of a kernel's local arrays, and launches it all the same.
bool doublesLocalMemory(const Device& device);

/// NVIDIA 580 gives 1 byte of local memory for a kernel that has none.
bool reportsUnusedLocalByte(const Device& device);

/// NVIDIA 580 gives 256 as a kernel's largest work-group where 1024 work-items would run.
bool understatesKernelWorkGroups(const Device& device);

bool spills(const KernelFacts& kernel);
/// A count of registers on AMD, which does not tell their bytes, and otherwise a size. Empty if it is not
/// known.
std::string spillAmount(const KernelFacts& kernel);

}  // namespace oclsp
