// The commands with which an editor lists and picks devices.
#include <memory>
#include <set>

#include "lsp/ide/devices/device_table.hpp"
#include "lsp/ide/devices/machines.hpp"
#include "lsp/server/handlers/handlers.hpp"

namespace oclsp {
namespace {

using protocol::RawJson;

struct ListedProperty {
  std::string name;
  std::string display;
  OCLSP_JSON(name, display)
};

struct ListedDevice {
  std::string name;
  std::string platform;
  std::string label;
  std::string shortLabel;
  std::string selector;
  std::string type;
  bool inUse = false;
  std::vector<ListedProperty> properties;
  OCLSP_JSON(name, platform, label, shortLabel, selector, type, inUse, properties)
};

struct DeviceList {
  std::vector<ListedDevice> devices;
  OCLSP_JSON(devices)
};

DeviceList deviceListOf(const std::vector<DevicePtr>& devices, const Project& project,
                        const LiveChecks& checks) {
  std::set<DeviceAddress> inUse;
  for (const SourceId& source : project.openBuffers()) {
    for (const DevicePtr& device : checks.devicesFor(source)) inUse.insert(device->address);
  }
  DeviceList list;
  for (const DevicePtr& device : devices) {
    list.devices.push_back({device->name, device->platform, device->label(), shortLabel(*device),
                            device->selector, device->type(), inUse.contains(device->address)});
    for (const Property& property : device->properties) {
      list.devices.back().properties.push_back({property.name, property.display});
    }
  }
  return list;
}

}  // namespace

void serveDeviceCommands(Client& client, Project& project, Compiler& compiler, LiveChecks& checks,
                         const std::function<void()>& picked) {
  client.addCommand("oclsp.listDevices", [&](const RawJson&, const CommandReply& reply) {
    listMachines(compiler, project.configuration().remotes(),
                 [&, reply](const std::vector<Machine>& machines) {
                   reply(protocol::toJson(deviceListOf(devicesOf(machines), project, checks)));
                 });
  });
  const auto choices = std::make_shared<size_t>();
  client.addCommand(
      "oclsp.selectDevices", [&, picked, choices](const RawJson& arguments, const CommandReply& reply) {
        const auto selectors = protocol::fromJson<std::vector<std::string>>(arguments);
        const auto pick = [&, picked, selectors, reply] {
          project.configuration().pickDevices(selectors);
          checks.reconfigured();
          picked();
          reply({});
        };
        const size_t choice = ++*choices;
        if (selectors.empty()) return pick();
        // The choice is tried first, so that a wrong one leaves the devices as they were.
        compiler.select({.selectors = selectors}, [=](const DeviceSelection& selection) {
          if (selection.devices.empty())
            return reply.fail(protocol::ErrorCode::RequestFailed, selection.error);
          if (choice != *choices)
            return reply.fail(protocol::ErrorCode::RequestFailed, "A later choice replaced it.");
          pick();
        });
      });
  client.addCommand("oclsp.restartWorkers", [&checks](const RawJson&, const CommandReply& reply) {
    checks.restart();
    reply({});
  });
}

}  // namespace oclsp
