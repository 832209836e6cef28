// Figures that some compilers print and no OpenCL query gives.
#pragma once

#include <string_view>
#include <vector>

#include "driver/build.hpp"

namespace oclsp {

/// Sets the registers, spills and scratch memory of the kernels that a log from ptxas or an Intel GPU reports
/// on.
void addReportedUsage(std::string_view log, std::vector<KernelFacts>& kernels);

/// Whether it is the warning in which Intel's compiler tells a kernel's spills.
bool reportsSpills(std::string_view message);

}  // namespace oclsp
