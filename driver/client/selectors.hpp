// What a device selector means, apart from whether the device works.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "driver/compiler.hpp"

namespace oclsp {

/// What one listing is of: the drivers of a machine, or one of its offline compilers.
struct DeviceOrigin {
  /// Empty for this machine.
  std::string remote;
  std::optional<OfflineVendor> offline;

  auto operator<=>(const DeviceOrigin&) const = default;
};

struct Selector {
  /// Empty for this machine.
  std::string remote;
  /// In lower case, and never empty.
  std::string pattern;

  DeviceOrigin origin() const { return {remote, offlineVendorOf(pattern)}; }
};

/// Text before a colon is a remote only if one has that name: AMD's devices have colons in theirs.
Selector parseSelector(std::string_view text, const Remotes& remotes);

/// The devices of one machine that `pattern` may mean, the best first.
std::vector<DevicePtr> matchDevices(std::string_view pattern, const std::vector<DevicePtr>& devices);

/// Gives each device of one machine a short selector that matches it alone.
std::vector<DevicePtr> withSelectors(std::vector<Device> devices);

/// Sentences for the `listing` of an offline compiler that has no targets.
std::string explainMissingCompiler(const std::string& remote, OfflineVendor vendor,
                                   const DeviceListing& listing);

/// Sentences that say why nothing matches and what to do, with the choices.
std::string explainNoMatch(std::string_view text, const Selector& selector, const DeviceListing& listing,
                           const Remotes& remotes);

}  // namespace oclsp
