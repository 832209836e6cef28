// What comgr does not tell about AMD's chips.
#pragma once

#include <cstdint>
#include <string_view>

#include "driver/build.hpp"

namespace oclsp {

/// Empty for a target that is not known here.
std::string_view amdProducts(std::string_view target);

/// Instinct MI300 and later have no texture units.
bool amdHasImages(std::string_view target);

/// Adds to the compiler's count of waves how many a SIMD can hold, and what keeps the kernel from that.
Occupancy amdOccupancy(std::string_view target, const KernelFacts& kernel, uint64_t waves);

}  // namespace oclsp
