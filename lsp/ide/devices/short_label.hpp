#pragma once

#include <string>

#include "driver/device/device.hpp"

namespace oclsp {

/// For a status bar: "Intel Xeon (PoCL)" for "pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz".
std::string shortLabel(const Device& device);

}  // namespace oclsp
