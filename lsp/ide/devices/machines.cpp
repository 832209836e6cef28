#include "lsp/ide/devices/machines.hpp"

#include <memory>
#include <utility>

#include "base/task.hpp"
#include "driver/client/selectors.hpp"

namespace oclsp {
namespace {

void listEach(Compiler& compiler, const Remotes& remotes,
              const std::vector<std::optional<OfflineVendor>>& kinds,
              std::function<void(std::vector<Machine>)> done) {
  struct PendingListing {
    std::vector<Machine> machines;
    size_t answers = 0;
    std::function<void(std::vector<Machine>)> done;
  };
  const auto pending = std::make_shared<PendingListing>();
  pending->done = std::move(done);
  std::vector<std::string> names{""};
  for (const auto& remote : remotes) names.push_back(remote.first);
  for (const std::string& name : names) {
    for (const std::optional<OfflineVendor>& kind : kinds)
      pending->machines.push_back({.remote = name, .offline = kind});
  }
  for (Machine& machine : pending->machines) {
    const auto listed = [pending, &machine](const DeviceListing& listing) {
      machine.listing = listing;
      if (++pending->answers == pending->machines.size()) pending->done(std::move(pending->machines));
    };
    machine.offline ? compiler.listOffline(machine.remote, *machine.offline, listed)
                    : compiler.list(machine.remote, listed);
  }
}

}  // namespace

void listMachines(Compiler& compiler, const Remotes& remotes,
                  std::function<void(std::vector<Machine>)> done) {
  listEach(compiler, remotes, {std::nullopt}, std::move(done));
}

std::vector<Machine> listMachines(EventLoop& loop, Compiler& compiler, Configuration& configuration) {
  compiler.configure(configuration.compilerSettings());
  return waitFor<std::vector<Machine>>(
      loop, [&](auto done) { listMachines(compiler, configuration.remotes(), done); });
}

void listOfflineCompilers(Compiler& compiler, const Remotes& remotes,
                          std::function<void(std::vector<Machine>)> done) {
  listEach(compiler, remotes, {offlineVendors.begin(), offlineVendors.end()}, std::move(done));
}

std::vector<Machine> listOfflineCompilers(EventLoop& loop, Compiler& compiler, Configuration& configuration) {
  compiler.configure(configuration.compilerSettings());
  return waitFor<std::vector<Machine>>(
      loop, [&](auto done) { listOfflineCompilers(compiler, configuration.remotes(), done); });
}

std::vector<DevicePtr> devicesOf(const std::vector<Machine>& machines) {
  std::vector<DevicePtr> devices;
  for (const Machine& machine : machines) {
    devices.insert(devices.end(), machine.listing.devices.begin(), machine.listing.devices.end());
  }
  return devices;
}

std::string whyNoTargets(const Machine& compiler) {
  if (!compiler.listing.problem.empty()) return compiler.listing.problem;
  return explainMissingCompiler(compiler.remote, *compiler.offline, compiler.listing);
}

}  // namespace oclsp
