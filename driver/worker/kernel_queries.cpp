#include "driver/worker/kernel_queries.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/collect.hpp"
#include "base/strings.hpp"
#include "driver/log/status.hpp"

namespace oclsp {
namespace {

using opencl::textOf;
using opencl::valueOf;

std::string addressSpaceOf(cl_kernel kernel, cl_uint index) {
  switch (valueOf<cl_uint>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER)) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL:
      return "global";
    case CL_KERNEL_ARG_ADDRESS_LOCAL:
      return "local";
    case CL_KERNEL_ARG_ADDRESS_CONSTANT:
      return "constant";
    default:
      return "private";
  }
}

std::string qualifiersOf(cl_kernel kernel, cl_uint index) {
  constexpr cl_bitfield pipe = 1U << 3U;
  const auto access = valueOf<cl_uint>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER);
  const auto type = valueOf<cl_bitfield>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
  std::vector<std::string> words;
  if (access == CL_KERNEL_ARG_ACCESS_READ_ONLY) words.emplace_back("read_only");
  if (access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY) words.emplace_back("write_only");
  if (access == CL_KERNEL_ARG_ACCESS_READ_WRITE) words.emplace_back("read_write");
  if ((type & CL_KERNEL_ARG_TYPE_CONST) != 0) words.emplace_back("const");
  if ((type & CL_KERNEL_ARG_TYPE_RESTRICT) != 0) words.emplace_back("restrict");
  if ((type & CL_KERNEL_ARG_TYPE_VOLATILE) != 0) words.emplace_back("volatile");
  if ((type & pipe) != 0) words.emplace_back("pipe");
  return join(words, " ");
}

std::vector<KernelArgument> argumentsOf(cl_kernel kernel, uint64_t count) {
  std::vector<KernelArgument> arguments;
  for (cl_uint index = 0; index < count; ++index) {
    const std::string type = textOf(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
    if (type.empty()) return {};
    arguments.push_back({printable(textOf(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_NAME)),
                         printable(type), addressSpaceOf(kernel, index), qualifiersOf(kernel, index)});
  }
  return arguments;
}

KernelFacts factsOf(cl_kernel kernel, cl_device_id device, int version) {
  const auto ask = [&]<typename Value>(Value, cl_kernel_work_group_info query) {
    return valueOf<Value>(clGetKernelWorkGroupInfo, kernel, device, query);
  };
  KernelFacts facts{printable(textOf(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME))};
  facts.argumentCount = valueOf<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
  facts.localBytes = ask(cl_ulong{}, CL_KERNEL_LOCAL_MEM_SIZE);
  facts.maxWorkGroupSize = ask(size_t{}, CL_KERNEL_WORK_GROUP_SIZE);
  std::ranges::copy(ask(std::array<size_t, 3>{}, CL_KERNEL_COMPILE_WORK_GROUP_SIZE),
                    facts.requiredWorkGroupSize.begin());
  if (version >= 110) {
    facts.privateBytes = ask(cl_ulong{}, CL_KERNEL_PRIVATE_MEM_SIZE);
    facts.preferredMultiple = ask(size_t{}, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
  }
  if (version >= 120) facts.arguments = argumentsOf(kernel, facts.argumentCount);
  return facts;
}

KernelFacts refusedKernel(std::string name, cl_int status) {
  return {.name = std::move(name),
          .unmeasured = "creating it fails with " + statusName(status),
          .creationStatus = status};
}

/// A kernel that is refused here has no name.
std::vector<KernelFacts> queryAllAtOnce(cl_program program, cl_device_id device, int version) {
  constexpr cl_uint most = 100'000;
  cl_uint count = 0;
  cl_int status = clCreateKernelsInProgram(program, 0, nullptr, &count);
  if (status != CL_SUCCESS || count == 0 || count > most) return {};
  std::vector<cl_kernel> created(count);
  status = clCreateKernelsInProgram(program, count, created.data(), nullptr);
  if (status != CL_SUCCESS) return {refusedKernel({}, status)};

  std::vector<KernelFacts> kernels;
  for (cl_kernel handle : created) {
    const opencl::KernelHandle kernel(handle);
    // Intel's GPU runtime answers with success, and leaves a null for a kernel that it cannot create.
    kernels.push_back(kernel ? factsOf(handle, device, version) : refusedKernel({}, CL_INVALID_KERNEL));
  }
  return kernels;
}

}  // namespace

std::vector<KernelFacts> listKernels(cl_program program, int version, const std::string& unmeasured) {
  if (version < 120) return {{.unmeasured = unmeasured}};
  const std::string names = textOf(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES);
  return collect(split(names, ';'), [&](const std::string_view name) {
    return KernelFacts{.name = printable(name), .unmeasured = unmeasured};
  });
}

std::vector<KernelFacts> queryKernels(cl_program program, cl_device_id device, int version) {
  // This goes first, since only here does Oclgrind end the worker with the name of an undefined function.
  std::vector<KernelFacts> kernels = queryAllAtOnce(program, device, version);
  const auto wasCreated = [](const KernelFacts& kernel) { return kernel.creationStatus == CL_SUCCESS; };
  if (version < 120 || (!kernels.empty() && std::ranges::all_of(kernels, wasCreated))) return kernels;
  kernels = listKernels(program, version, {});
  for (KernelFacts& facts : kernels) {
    cl_int status = CL_SUCCESS;
    const opencl::KernelHandle kernel(clCreateKernel(program, facts.name.c_str(), &status));
    facts = kernel ? factsOf(kernel.get(), device, version) : refusedKernel(facts.name, status);
  }
  return kernels;
}

}  // namespace oclsp
