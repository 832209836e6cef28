// What `oclsp devices` prints for people.
#pragma once

#include <span>
#include <string>

#include "driver/device/device.hpp"

namespace oclsp {

/// A heading and a line for each device.
std::string deviceTable(std::span<const DevicePtr> devices);
/// The same for the targets of offline compilers.
std::string targetTable(std::span<const DevicePtr> targets);
/// A paragraph for each device, with a line for each property.
std::string deviceDetails(std::span<const DevicePtr> devices);

/// For a status bar: "Intel Xeon (PoCL)" for "pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz".
std::string shortLabel(const Device& device);

}  // namespace oclsp
