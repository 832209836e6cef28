// What `oclsp devices` prints.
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

}  // namespace oclsp
