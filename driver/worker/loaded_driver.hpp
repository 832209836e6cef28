#pragma once

#include <string>
#include <vector>

#include "base/os/path.hpp"
#include "driver/wire/messages.hpp"
#include "driver/worker/opencl.hpp"

namespace oclsp {

/// The platforms and devices of one driver. On Linux it is called through the loader, which is told of no
/// other, so that layers apply. It is called directly where there is no loader, and on the other systems,
/// whose loaders cannot be kept from opening every driver.
class LoadedDriver {
 public:
  struct PlatformDevices {
    cl_platform_id id = nullptr;
    std::vector<cl_device_id> devices;
  };

  /// With no `library`, it is whatever the system's OpenCL library lists.
  explicit LoadedDriver(const std::string& library);

  const std::vector<PlatformDevices>& platforms() const { return platforms_; }
  wire::DriverLoaded describe(bool withProperties) const;

 private:
  std::vector<PlatformDevices> platforms_;
  std::string problem_;
  Path file_;
  bool withoutLoader_ = false;
};

std::string nameOf(cl_device_id device);

}  // namespace oclsp
