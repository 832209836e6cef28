#pragma once

#include <string>
#include <vector>

namespace oclsp {

struct RegistryDriver {
  /// For the user, such as the name of a display adapter or of a key.
  std::string place;
  std::string library;
};

/// The OpenCL drivers that Windows knows of, the display adapters' first. One may be listed several times.
/// It is defined only there.
std::vector<RegistryDriver> driversInRegistry();

}  // namespace oclsp
