#include "lsp/ide/devices/machines.hpp"

#include <memory>
#include <utility>

#include "base/task.hpp"

namespace oclsp {

void listMachines(Compiler& compiler, const Remotes& remotes,
                  std::function<void(std::vector<Machine>)> done) {
  struct PendingListing {
    std::vector<Machine> machines{Machine()};
    size_t answers = 0;
    std::function<void(std::vector<Machine>)> done;
  };
  const auto pending = std::make_shared<PendingListing>();
  pending->done = std::move(done);
  for (const auto& remote : remotes) pending->machines.push_back({.remote = remote.first});
  for (Machine& machine : pending->machines) {
    compiler.list(machine.remote, [pending, &machine](const DeviceListing& listing) {
      machine.listing = listing;
      if (++pending->answers == pending->machines.size()) pending->done(std::move(pending->machines));
    });
  }
}

std::vector<Machine> listMachines(EventLoop& loop, Compiler& compiler, Configuration& configuration) {
  compiler.configure(configuration.remotes(), configuration.confines());
  return waitFor<std::vector<Machine>>(
      loop, [&](auto done) { listMachines(compiler, configuration.remotes(), done); });
}

std::vector<DevicePtr> devicesOf(const std::vector<Machine>& machines) {
  std::vector<DevicePtr> devices;
  for (const Machine& machine : machines) {
    devices.insert(devices.end(), machine.listing.devices.begin(), machine.listing.devices.end());
  }
  return devices;
}

}  // namespace oclsp
