#pragma once

#include <compare>
#include <string>
#include <vector>

namespace oclsp {

/// Which devices a program is to be checked on.
struct DeviceQuery {
  /// Empty means "auto".
  std::vector<std::string> selectors;
  /// Whether a selector that matches nothing is only a warning while another one matches.
  bool lenient = false;
  /// The name of a device that `auto` takes if it is there.
  std::string preferredName;
  /// The program's -cl-std option, if any. `auto` prefers a device that builds an empty kernel with it.
  std::string languageOption;

  auto operator<=>(const DeviceQuery&) const = default;
};

}  // namespace oclsp
