// Which file names stand for OpenCL C.
#pragma once

#include <string>
#include <string_view>

#include "base/os/path.hpp"

namespace oclsp {

/// .cl, .ocl, .opencl or .clcpp: a file that may be a program by itself.
inline bool hasKernelExtension(std::string_view name) {
  const std::string extension = extensionOf(name);
  return extension == ".cl" || extension == ".ocl" || extension == ".opencl" || extension == ".clcpp";
}

/// A kernel extension, or .clh.
inline bool hasOpenClExtension(std::string_view name) {
  return hasKernelExtension(name) || extensionOf(name) == ".clh";
}

/// Whether a file of this name is worth offering for an `#include`.
inline bool isIncludable(std::string_view name) {
  const std::string extension = extensionOf(name);
  return hasOpenClExtension(name) || extension == ".h" || extension == ".hpp" || extension == ".hh" ||
         extension == ".inc" || extension == ".inl" || extension == ".def" || extension == ".cuh";
}

}  // namespace oclsp
