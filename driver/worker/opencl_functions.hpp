// The OpenCL functions that the worker calls. They are found at run time, so that it starts on a machine with
// no loader. Each is a pointer that hides the C function of the same name.
#pragma once

#include <string>

#include <CL/cl.h>

// clang-format off
#define OCLSP_OPENCL_FUNCTIONS(each) \
  each(clGetPlatformInfo) each(clGetDeviceIDs) each(clGetDeviceInfo) each(clCreateContext) \
  each(clCreateProgramWithSource) each(clCompileProgram) each(clLinkProgram) each(clBuildProgram) \
  each(clGetProgramInfo) each(clGetProgramBuildInfo) each(clReleaseProgram) each(clCreateKernel) \
  each(clCreateKernelsInProgram) each(clGetKernelInfo) each(clGetKernelArgInfo) \
  each(clGetKernelWorkGroupInfo) each(clReleaseKernel)
// clang-format on

namespace oclsp {

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name that is being declared.
#define OCLSP_DECLARE_POINTER(name) inline decltype(&::name) name = nullptr;
OCLSP_DECLARE_POINTER(clGetPlatformIDs)
OCLSP_OPENCL_FUNCTIONS(OCLSP_DECLARE_POINTER)
#undef OCLSP_DECLARE_POINTER

namespace opencl {

/// Every driver that is made for a loader exports it.
inline constexpr const char* driverEntryPoint = "clGetExtensionFunctionAddress";

inline constexpr const char* appleFramework = "/System/Library/Frameworks/OpenCL.framework/OpenCL";

/// Loads the library that host programs link, which is a loader or else a driver in a loader's place. Returns
/// its name, or nothing if there is none. Apple's does not survive a fork, so only a worker's child may load
/// it.
std::string loadSystemLibrary();

/// Takes the functions that a loaded library exports. Returns false if it is no OpenCL library.
bool useExportsOf(const std::string& library);
/// Takes the functions of a loaded driver as a loader would, from the table that its platforms begin with.
/// They stay null if it has no platform. Returns false if it is not made for a loader.
bool useDispatchTableOf(const std::string& library);

}  // namespace opencl
}  // namespace oclsp
