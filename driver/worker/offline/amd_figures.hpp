#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "driver/build.hpp"

namespace oclsp {

/// With this option the back end's log tells each kernel's occupancy, which the metadata lacks.
inline constexpr std::string_view amdRemarksOption = "-Rpass-analysis=kernel-resource-usage";

/// The kernels of a code object. `log` is the back end's.
std::vector<KernelFacts> amdKernels(std::string_view target, std::string_view executable,
                                    std::string_view log);

/// The log as it would be without `amdRemarksOption`.
std::string withoutAmdRemarks(std::string_view log);

}  // namespace oclsp
