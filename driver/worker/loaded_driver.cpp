#include "driver/worker/loaded_driver.hpp"

#include <algorithm>
#include <string_view>

#include "base/os/shared_library.hpp"
#include "base/os/system.hpp"
#include "base/strings.hpp"
#include "driver/log/status.hpp"
#include "driver/worker/device_queries.hpp"

namespace oclsp {
namespace {

constexpr cl_int platformNotFound = -1001;
constexpr const char* noDriver = "the library is not an OpenCL driver";

/// Calls clGetPlatformIDs or clGetDeviceIDs, whose last three arguments are left out.
template <typename Id, typename Query, typename... Arguments>
cl_int listIds(std::vector<Id>& ids, Query query, Arguments... arguments) {
  constexpr cl_uint most = 1024;
  cl_uint count = 0;
  cl_int status = query(arguments..., 0, nullptr, &count);
  if (status != CL_SUCCESS || count == 0) return status;
  ids.resize(std::min(count, most));
  status = query(arguments..., static_cast<cl_uint>(ids.size()), ids.data(), nullptr);
  if (status != CL_SUCCESS) ids.clear();
  return status;
}

/// The loader skips a driver without saying why.
std::string whyNoPlatform(const std::string& library, cl_int status) {
  if (std::string problem = loadLibrary(library); !problem.empty()) return problem;
  if (status != CL_SUCCESS && status != platformNotFound) {
    return "listing its platforms failed with " + statusName(status);
  }
  if (fileOfFunction(opencl::driverEntryPoint, library).empty()) return noDriver;
  return "it loads but offers no platform, which usually means that its hardware or kernel module is missing";
}

/// Returns why the driver cannot be called, or nothing.
std::string callDirectly(const std::string& library) {
  if (std::string problem = loadLibrary(library); !problem.empty()) return problem;
  return opencl::useDispatchTableOf(library) || opencl::useExportsOf(library) ? "" : noDriver;
}

std::string cleanName(std::string_view name) {
  return printable(trim(name.substr(0, name.find('\0'))));
}

}  // namespace

std::string nameOf(cl_device_id device) {
  return cleanName(opencl::textOf(clGetDeviceInfo, device, CL_DEVICE_NAME));
}

LoadedDriver::LoadedDriver(const std::string& library) {
  const std::string loader =
      thisSystem == System::Linux || library.empty() ? opencl::loadSystemLibrary() : "";
  if (loader.empty() || !opencl::useExportsOf(loader)) {
    if (library.empty()) return;
    problem_ = callDirectly(library);
    if (!problem_.empty()) return;
  }
  std::vector<cl_platform_id> ids;
  const cl_int status = listIds(ids, clGetPlatformIDs);
  const Path openClLibrary = fileOfFunction("clGetPlatformIDs", loader);
  if (isLibraryLoaded(library)) {
    file_ = fileOfFunction(opencl::driverEntryPoint, library);
    // If a driver lacks the function and links the loader, the loader's function is found.
    if (file_ == openClLibrary) file_ = {};
  } else if (!ids.empty()) {
    // A loader would have opened the library. clvk and the drivers of many Arm boards take its place.
    withoutLoader_ = true;
    file_ = openClLibrary;
  }
  if (ids.empty() && !library.empty()) problem_ = whyNoPlatform(library, status);
  for (cl_platform_id id : ids) {
    PlatformDevices& platform = platforms_.emplace_back(PlatformDevices{id});
    const cl_int listed = listIds(platform.devices, clGetDeviceIDs, id, CL_DEVICE_TYPE_ALL);
    if (listed != CL_SUCCESS && listed != CL_DEVICE_NOT_FOUND) {
      problem_ = "listing its devices failed with " + statusName(listed);
    }
  }
}

wire::DriverLoaded LoadedDriver::describe(bool withProperties) const {
  wire::DriverLoaded description{.problem = problem_, .file = file_.str(), .withoutLoader = withoutLoader_};
  for (const PlatformDevices& platform : platforms_) {
    wire::ListedPlatform& listed = description.platforms.emplace_back();
    listed.name = cleanName(opencl::textOf(clGetPlatformInfo, platform.id, CL_PLATFORM_NAME));
    for (cl_device_id device : platform.devices) {
      listed.devices.push_back({nameOf(device)});
      if (withProperties) listed.devices.back().properties = queryProperties(platform.id, device);
    }
  }
  return description;
}

}  // namespace oclsp
