// Finds the headers that PyOpenCL puts on every program's include path, without running Python.
#pragma once

#include <string_view>

#include "base/os/path.hpp"

namespace oclsp {

inline bool isPyOpenClHeader(std::string_view name) {
  return name.starts_with("pyopencl-");
}

/// Looks in the active environment, in those at and above `folder`, and in those of the user and the system.
/// Empty if none has it.
Path findPyOpenClHeader(std::string_view name, const Path& folder);

}  // namespace oclsp
