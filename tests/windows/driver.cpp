// An OpenCL driver for Windows that passes each call over the bridge, to the first platform of this machine.
//
// With WINDOWS_FAULT set to crash, abort, hang or memory, compiling a source that holds the word "faulty"
// does that. It first starts a process that waits for ever, which must not outlive oclsp.
#include <array>
#include <bit>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <CL/cl_icd.h>

#include "base/os/windows/wide_text.hpp"

namespace {

cl_icd_dispatch table;
/// A loader finds the functions at the start of the platform, where the real one has those for Linux.
const cl_icd_dispatch* ownPlatform = &table;
cl_platform_id realPlatform = nullptr;
bool faultySource = false;

std::wstring besideThisLibrary(const std::string& name) {
  const std::string own = oclsp::fileOfModule(oclsp::moduleAt(&table));
  return oclsp::toWide(own.substr(0, own.rfind('\\') + 1) + name);
}

template <typename Argument>
uintptr_t wordOf(Argument argument) {
  if constexpr (std::is_same_v<Argument, cl_platform_id>) {
    return reinterpret_cast<uintptr_t>(realPlatform);
  } else if constexpr (std::is_integral_v<Argument>) {
    return argument;
  } else {
    return reinterpret_cast<uintptr_t>(argument);
  }
}

template <typename Result = cl_int, typename... Arguments>
Result call(const char* name, Arguments... arguments) {
  static const auto callLinux = std::bit_cast<uintptr_t (*)(const char*, const uintptr_t*)>(
      GetProcAddress(LoadLibraryW(besideThisLibrary("bridge.dll").c_str()), "callLinux"));
  const std::array<uintptr_t, 9> words{wordOf(arguments)...};
  const uintptr_t result = callLinux(name, words.data());
  if constexpr (std::is_pointer_v<Result>) {
    return std::bit_cast<Result>(result);
  } else {
    return static_cast<Result>(result);
  }
}

/// `Tag` makes a function of its own for each entry.
template <typename Tag, typename Result, typename... Arguments>
void passOn(Result (*&entry)(Arguments...), const char* name, Tag /*tag*/) {
  static const char* const kept = name;
  entry = [](Arguments... arguments) { return call<Result>(kept, arguments...); };
}

void misbehave() {
  const std::string fault = oclsp::valueOfVariable("WINDOWS_FAULT").value_or("");
  if (fault.empty() || !faultySource) return;
  STARTUPINFOW startup{.cb = sizeof startup};
  PROCESS_INFORMATION started{};
  std::wstring line = L"bridged-host wait";
  CreateProcessW(besideThisLibrary("bridged-host.exe").c_str(), line.data(), nullptr, nullptr, TRUE, 0,
                 nullptr, nullptr, &startup, &started);
  std::fputs("last words of the driver\n", stderr);
  std::fflush(stderr);
  if (fault == "crash") RaiseException(EXCEPTION_ACCESS_VIOLATION, EXCEPTION_NONCONTINUABLE, 0, nullptr);
  if (fault == "abort") std::abort();
  const std::vector<char> hoard(fault == "memory" ? size_t{1} << 30U : 0, 'x');
  while (hoard.empty() || hoard.back() == 'x') Sleep(INFINITE);
}

void fillTable() {
#define PASS_ON(name) passOn(table.name, #name, [] {})
  PASS_ON(clGetPlatformInfo), PASS_ON(clGetDeviceIDs), PASS_ON(clGetDeviceInfo), PASS_ON(clGetContextInfo);
  PASS_ON(clLinkProgram), PASS_ON(clBuildProgram), PASS_ON(clGetProgramInfo), PASS_ON(clGetProgramBuildInfo);
  PASS_ON(clReleaseProgram), PASS_ON(clCreateKernel), PASS_ON(clCreateKernelsInProgram),
      PASS_ON(clGetKernelInfo);
  PASS_ON(clGetKernelArgInfo), PASS_ON(clGetKernelWorkGroupInfo), PASS_ON(clReleaseKernel);
  table.clCreateContext = [](auto /*properties*/, auto... rest) {
    return call<cl_context>("clCreateContext", 0, rest...);
  };
  table.clCreateProgramWithSource = [](cl_context context, cl_uint count, const char** texts,
                                       const size_t* sizes, cl_int* status) {
    faultySource =
        sizes != nullptr && std::string_view(*texts, *sizes).find("faulty") != std::string_view::npos;
    return call<cl_program>("clCreateProgramWithSource", context, count, texts, sizes, status);
  };
  table.clCompileProgram = [](auto... arguments) {
    misbehave();
    return call("clCompileProgram", arguments...);
  };
}

cl_int listPlatforms(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  fillTable();
  if (const cl_int status = call("clGetPlatformIDs", 1, &realPlatform, 0)) return status;
  if (capacity > 0) *platforms = reinterpret_cast<cl_platform_id>(&ownPlatform);
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

}  // namespace

extern "C" __declspec(dllexport) void* clGetExtensionFunctionAddress(const char* name) {
  return std::strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? reinterpret_cast<void*>(&listPlatforms) : nullptr;
}
