// Conveniences over the OpenCL C interface.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>

#include "base/limits.hpp"
#include "driver/worker/opencl_functions.hpp"

namespace oclsp::opencl {

struct ReleaseHandle {
  void operator()(cl_program program) const { clReleaseProgram(program); }
  void operator()(cl_kernel kernel) const { clReleaseKernel(kernel); }
};

using ProgramHandle = std::unique_ptr<std::remove_pointer_t<cl_program>, ReleaseHandle>;
using KernelHandle = std::unique_ptr<std::remove_pointer_t<cl_kernel>, ReleaseHandle>;

/// Calls a clGet...Info function, whose last three arguments are left out. Zero if it fails.
template <typename Value, typename Query, typename... Arguments>
Value valueOf(Query query, Arguments... arguments) {
  Value value{};
  return query(arguments..., sizeof value, &value, nullptr) == CL_SUCCESS ? value : Value{};
}

/// As `valueOf`, for a string.
template <typename Query, typename... Arguments>
std::string textOf(Query query, Arguments... arguments) {
  constexpr size_t longest = 1024 * limits::mebibyte;
  size_t size = 0;
  if (query(arguments..., 0, nullptr, &size) != CL_SUCCESS || size == 0 || size > longest) return {};
  std::string text(size, '\0');
  if (query(arguments..., size, text.data(), nullptr) != CL_SUCCESS) return {};
  text.resize(text.find_last_not_of('\0') + 1);
  return text;
}

}  // namespace oclsp::opencl
