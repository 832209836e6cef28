// Learns a device's extensions and features from the macros that its compiler defines.
#pragma once

#include <string>
#include <vector>

#include "driver/device/device.hpp"

namespace oclsp {

/// Those that AMD's and Intel's compilers may define.
std::vector<std::string> capabilityMacros();

/// Adds the properties that a driver would give. `macros` are those of the device's newest OpenCL C.
Device withCapabilities(Device device, const MacroValues& macros);

}  // namespace oclsp
