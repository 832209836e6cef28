#pragma once

#include <vector>

#include "driver/device/device.hpp"
#include "driver/worker/opencl.hpp"

namespace oclsp {

/// The platform's properties, then the device's, named as `clinfo --raw` names them. A query that the version
/// or the extensions lack is not asked, and one that fails or has an answer of a strange size is left out.
std::vector<Property> queryProperties(cl_platform_id platform, cl_device_id device);

}  // namespace oclsp
