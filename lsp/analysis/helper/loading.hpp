// Loads the one libclang that this process uses.
#pragma once

#include <string>
#include <vector>

#include "base/os/path.hpp"

namespace oclsp::analysis {

struct LoadedLibclang {
  Path file;
  /// In its own words, such as "Debian clang version 19.1.7".
  std::string version;
  /// The folder of the header that declares the types of OpenCL C.
  Path headers;
};

/// Loads `named`, or if that is empty the newest that works and that none of the `projects` supplies. Returns
/// why it cannot, as one line, or nothing. Call it before any thread is started.
std::string loadLibclang(const Path& named, std::vector<Path> projects);

const LoadedLibclang& loadedLibclang();

}  // namespace oclsp::analysis
