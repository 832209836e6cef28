#pragma once

#include <string>
#include <vector>

#include "driver/build.hpp"
#include "driver/worker/opencl.hpp"

namespace oclsp {

/// The kernels of a linked program. Asks nothing that is newer than OpenCL `version`, such as 110. A figure
/// that the driver does not give is zero.
std::vector<KernelFacts> queryKernels(cl_program program, cl_device_id device, int version);

/// Gives only the kernels' names, and so does not load the program. `unmeasured` says why.
std::vector<KernelFacts> listKernels(cl_program program, int version, const std::string& unmeasured);

}  // namespace oclsp
