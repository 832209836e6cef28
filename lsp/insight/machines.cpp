#include "lsp/insight/machines.hpp"

#include <memory>
#include <utility>

namespace oclsp {

void listMachines(Devices& devices, const Remotes& remotes, std::function<void(std::vector<Machine>)> done) {
  struct Survey {
    std::vector<Machine> machines{Machine()};
    size_t answers = 0;
    std::function<void(std::vector<Machine>)> done;
  };
  const auto survey = std::make_shared<Survey>();
  survey->done = std::move(done);
  for (const auto& remote : remotes) survey->machines.push_back({.remote = remote.first});
  for (Machine& machine : survey->machines) {
    devices.list(machine.remote, [survey, &machine](const DeviceListing& listing) {
      machine.listing = listing;
      if (++survey->answers == survey->machines.size()) survey->done(std::move(survey->machines));
    });
  }
}

std::vector<Machine> listMachines(EventLoop& loop, Devices& devices, Configuration& configuration) {
  const Remotes remotes = configuration.remotes();
  std::vector<Machine> machines;
  devices.setRemotes(remotes);
  devices.setConfinement(configuration.confines());
  listMachines(devices, remotes, [&](std::vector<Machine> found) {
    machines = std::move(found);
    loop.stop();
  });
  loop.run();
  return machines;
}

std::vector<DevicePtr> devicesOf(const std::vector<Machine>& machines) {
  std::vector<DevicePtr> devices;
  for (const Machine& machine : machines) {
    devices.insert(devices.end(), machine.listing.devices.begin(), machine.listing.devices.end());
  }
  return devices;
}

}  // namespace oclsp
