#include "driver/worker/opencl_functions.hpp"

#include <vector>

#include <CL/cl_icd.h>

#include "base/os/shared_library.hpp"
#include "base/os/system.hpp"

namespace oclsp::opencl {
namespace {

std::vector<std::string> systemLibraryNames() {
  if (thisSystem == System::Windows) return {"OpenCL.dll"};
  if (thisSystem == System::MacOs) return {appleFramework};
  // Some Arm boards have only the second.
  return {"libOpenCL.so.1", "libOpenCL.so"};
}

}  // namespace

std::string loadSystemLibrary() {
  for (const std::string& name : systemLibraryNames()) {
    if (!loadLibrary(name).empty()) continue;
    // Drivers are written for programs that link it.
    preloadLibrary(name);
    return name;
  }
  return {};
}

bool useExportsOf(const std::string& library) {
#define OCLSP_IMPORT(name) importFunction(name, #name, library);
  OCLSP_OPENCL_FUNCTIONS(OCLSP_IMPORT)
#undef OCLSP_IMPORT
  return importFunction(clGetPlatformIDs, "clGetPlatformIDs", library);
}

bool useDispatchTableOf(const std::string& library) {
  void*(CL_API_CALL * addressOf)(const char*) = nullptr;
  if (!importFunction(addressOf, driverEntryPoint, library)) return false;
  clGetPlatformIDs = reinterpret_cast<decltype(clGetPlatformIDs)>(addressOf("clIcdGetPlatformIDsKHR"));
  if (clGetPlatformIDs == nullptr) return false;
  cl_platform_id platform = nullptr;
  cl_uint count = 0;
  if (clGetPlatformIDs(1, &platform, &count) != CL_SUCCESS || count == 0 || platform == nullptr) return true;
  // A driver with version 2 of cl_khr_icd has this function, and need not fill its table.
  using Lookup = void*(CL_API_CALL*)(cl_platform_id, const char*);
  if (const auto lookUp = reinterpret_cast<Lookup>(addressOf("clIcdGetFunctionAddressForPlatformKHR"))) {
#define OCLSP_LOOK_UP(name) (name) = reinterpret_cast<decltype(name)>(lookUp(platform, #name));
    OCLSP_OPENCL_FUNCTIONS(OCLSP_LOOK_UP)
#undef OCLSP_LOOK_UP
    if (clGetPlatformInfo != nullptr) return true;
  }
  const cl_icd_dispatch& table = **reinterpret_cast<const cl_icd_dispatch* const*>(platform);
  // The table of an OpenCL 1.1 driver is shorter. What is read behind its end is never called.
#define OCLSP_TAKE(name) (name) = table.name;
  OCLSP_OPENCL_FUNCTIONS(OCLSP_TAKE)
#undef OCLSP_TAKE
  return true;
}

}  // namespace oclsp::opencl
