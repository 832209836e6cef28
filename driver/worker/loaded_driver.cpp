#include "driver/worker/loaded_driver.hpp"

#include <algorithm>
#include <string_view>

#include <dlfcn.h>

#include "base/paths.hpp"
#include "base/strings.hpp"
#include "driver/log/status.hpp"
#include "driver/worker/device_queries.hpp"

namespace oclsp {
namespace {

constexpr cl_int platformNotFound = -1001;
/// Every driver exports it.
constexpr const char* entryPoint = "clGetExtensionFunctionAddress";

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
  void* handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr) return dlerror();
  if (status != CL_SUCCESS && status != platformNotFound) {
    return "listing its platforms failed with " + statusName(status);
  }
  if (dlsym(handle, entryPoint) == nullptr) return "the library is not an OpenCL driver";
  return "it loads but offers no platform, which usually means that its hardware or kernel module is missing";
}

/// The file that holds `function`, or empty.
std::string fileOfFunction(void* function) {
  Dl_info owner{};
  return dladdr(function, &owner) == 0 ? "" : canonicalPath(owner.dli_fname);
}

std::string cleanName(std::string_view name) {
  return printable(trim(name.substr(0, name.find('\0'))));
}

}  // namespace

std::string nameOf(cl_device_id device) {
  return cleanName(opencl::textOf(clGetDeviceInfo, device, CL_DEVICE_NAME));
}

LoadedDriver::LoadedDriver(const std::string& library) {
  std::vector<cl_platform_id> ids;
  const cl_int status = listIds(ids, clGetPlatformIDs);
  void* handle = library.empty() ? nullptr : dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  const std::string openClLibrary = fileOfFunction(dlsym(RTLD_NEXT, "clGetPlatformIDs"));
  if (handle != nullptr) {
    file_ = fileOfFunction(dlsym(handle, entryPoint));
    // A driver without the symbol answers with that of a loader which it links.
    if (file_ == openClLibrary) file_.clear();
  } else if (!ids.empty()) {
    // A loader would have opened the library. clvk and the drivers of many Arm boards take its place.
    withoutLoader_ = true;
    file_ = openClLibrary;
  }
  if (ids.empty() && !library.empty()) problem_ = whyNoPlatform(library, status);
  for (cl_platform_id id : ids) {
    Platform& platform = platforms_.emplace_back(Platform{id});
    const cl_int listed = listIds(platform.devices, clGetDeviceIDs, id, CL_DEVICE_TYPE_ALL);
    if (listed != CL_SUCCESS && listed != CL_DEVICE_NOT_FOUND) {
      problem_ = "listing its devices failed with " + statusName(listed);
    }
  }
}

wire::DriverLoaded LoadedDriver::describe(bool withProperties) const {
  wire::DriverLoaded description{.problem = problem_, .file = file_, .withoutLoader = withoutLoader_};
  for (const Platform& platform : platforms_) {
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
