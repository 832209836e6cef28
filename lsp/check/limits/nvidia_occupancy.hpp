#pragma once

#include "driver/build.hpp"
#include "driver/device/device.hpp"

namespace oclsp {

/// Works out how many of a kernel's warps one multiprocessor holds, which NVIDIA's driver does not tell.
/// Local memory counts only for a kernel that requires a work-group size. Without the registers it does
/// nothing.
void addNvidiaOccupancy(KernelFacts& kernel, const Device& device);

}  // namespace oclsp
