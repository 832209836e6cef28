// The devices of this machine and of the user's remotes.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "driver/compiler.hpp"
#include "lsp/workspace/settings/configuration.hpp"

namespace oclsp {

struct Machine {
  /// Empty for this machine.
  std::string remote;
  DeviceListing listing;
  /// Set if the listing is of an offline compiler there, and not of its drivers.
  std::optional<OfflineVendor> offline;
};

/// Asks all at once. This machine comes first in the answer.
void listMachines(Compiler& compiler, const Remotes& remotes, std::function<void(std::vector<Machine>)> done);
/// The same, for a command that has nothing else to do: it runs `loop` until the answer is there.
std::vector<Machine> listMachines(EventLoop& loop, Compiler& compiler, Configuration& configuration);

/// The same for the offline compilers: one `Machine` for each vendor on each machine.
void listOfflineCompilers(Compiler& compiler, const Remotes& remotes,
                          std::function<void(std::vector<Machine>)> done);
std::vector<Machine> listOfflineCompilers(EventLoop& loop, Compiler& compiler, Configuration& configuration);

std::vector<DevicePtr> devicesOf(const std::vector<Machine>& machines);

/// For an offline compiler that lists nothing: sentences that say why, and what to do.
std::string whyNoTargets(const Machine& compiler);

}  // namespace oclsp
