#pragma once

#include <string>
#include <vector>

#include "base/os/path.hpp"
#include "driver/wire/messages.hpp"
#include "driver/worker/opencl.hpp"

namespace oclsp {

/// The platforms and devices of the one driver that the loader can see.
class LoadedDriver {
 public:
  struct PlatformDevices {
    cl_platform_id id = nullptr;
    std::vector<cl_device_id> devices;
  };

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
