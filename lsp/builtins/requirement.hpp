// What a built-in name needs from the language version and the device.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace oclsp::builtins {

/// What a program is compiled with.
struct Environment {
  /// OpenCL C, as 120 or 300. C++ for OpenCL 1.0 counts as 200, and 2021 as 300.
  int version = 120;
  /// Extensions and feature macros. A device with images has "__opencl_c_images" under every version.
  /// No set at all means that the device is unknown, and everything is assumed.
  std::optional<std::set<std::string, std::less<>>> capabilities;

  bool has(std::string_view capability) const { return !capabilities || capabilities->contains(capability); }
};

/// Met when any one of its alternatives is, and always if it has none.
struct Requirement {
  struct Alternative {
    /// Both are inclusive, and 0 sets no bound.
    int firstVersion = 0;
    int lastVersion = 0;
    /// All of them are needed.
    std::vector<std::string_view> capabilities;

    bool allows(int version) const;
  };
  std::vector<Alternative> alternatives;

  bool metBy(const Environment& environment) const;
  /// Markdown such as "OpenCL C 2.0, or 3.0 with `__opencl_c_pipes`". Empty if nothing is needed.
  std::string describe() const;
};

}  // namespace oclsp::builtins
