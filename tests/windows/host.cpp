// A host for Windows that builds the file which it is given, with -DGAIN=2, and asks for the kernel "runn".
// Wine's OpenCL.dll has no layers, so the host itself puts the one in OPENCL_LAYERS before the bridged
// driver. With "wait" it waits for ever.
#include <bit>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>

#include <CL/cl_layer.h>
#include <windows.h>

int main(int count, char** arguments) {
  if (count != 2) return 2;
  if (std::string(arguments[1]) == "wait") Sleep(INFINITE);
  const auto addressOf = std::bit_cast<void* (*)(const char*)>(
      GetProcAddress(LoadLibraryW(L"bridged-driver.dll"), "clGetExtensionFunctionAddress"));
  cl_platform_id platform = nullptr;
  reinterpret_cast<cl_api_clGetPlatformIDs>(addressOf("clIcdGetPlatformIDsKHR"))(1, &platform, nullptr);
  const cl_icd_dispatch* cl = *reinterpret_cast<const cl_icd_dispatch**>(platform);
  // The Khronos loader uses these narrow calls.
  const char* layer = std::getenv("OPENCL_LAYERS");
  cl_uint entries = sizeof *cl / sizeof(void*);
  std::bit_cast<pfn_clInitLayer>(GetProcAddress(LoadLibraryA(layer), "clInitLayer"))(entries, cl, &entries,
                                                                                     &cl);

  cl_device_id device = nullptr;
  cl->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = cl->clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  std::ifstream file(arguments[1]);
  const std::string source(std::istreambuf_iterator<char>(file), {});
  const char* text = source.c_str();
  cl_program program = cl->clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
  if (cl->clBuildProgram(program, 1, &device, "-DGAIN=2", nullptr, nullptr) != CL_SUCCESS) return 1;
  return cl->clCreateKernel(program, "runn", nullptr) != nullptr ? 0 : 1;
}
