// The GPUs that the loaded ocloc knows, and what it does not tell about them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace oclsp {

/// What the GPUs of one architecture share. All is zero for one that is not known here.
struct IntelArchitecture {
  uint64_t localBytes = 0;
  uint64_t workGroupSize = 0;
  /// As Intel's assembler, IGA, numbers it.
  uint32_t assemblerPlatform = 0;
};

struct IntelTarget {
  /// Such as "dg2".
  std::string name;
  /// What to give ocloc as `-device`.
  std::string device;
  std::string_view products;
  IntelArchitecture architecture;
};

std::vector<IntelTarget> intelTargets();

}  // namespace oclsp
