// The devices of this machine and of the user's remotes.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "driver/compiler.hpp"
#include "lsp/workspace/settings/configuration.hpp"

namespace oclsp {

struct Machine {
  /// Empty for this machine.
  std::string remote;
  DeviceListing listing;
};

/// Asks all at once. This machine comes first in the answer.
void listMachines(Compiler& compiler, const Remotes& remotes, std::function<void(std::vector<Machine>)> done);
/// The same, for a command that has nothing else to do: it runs `loop` until the answer is there.
std::vector<Machine> listMachines(EventLoop& loop, Compiler& compiler, Configuration& configuration);

std::vector<DevicePtr> devicesOf(const std::vector<Machine>& machines);

}  // namespace oclsp
