#pragma once

#include <string>

#include "base/os/path.hpp"

namespace oclsp {

/// A file of host code as it lies on disk.
struct HostText {
  /// With a `problem` it is not to be parsed. It then only has the file's ASCII words, which tell whether
  /// anyone needs to hear of the problem.
  std::string text;
  /// Why the file's bytes are not text, as a clause.
  std::string problem;
};

/// Both parts are empty if the file is larger than `maxBytes`, or cannot be opened. It may be called from any
/// thread.
HostText readHostText(const Path& path, size_t maxBytes);

}  // namespace oclsp
