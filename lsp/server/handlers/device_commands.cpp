// The commands with which an editor lists and picks devices.
#include <algorithm>
#include <iterator>
#include <memory>

#include "lsp/ide/devices/machines.hpp"
#include "lsp/ide/devices/short_label.hpp"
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
  /// Only for the target of an offline compiler.
  std::optional<std::string> products;
  OCLSP_JSON(name, platform, label, shortLabel, selector, type, inUse, properties, products)
};

struct DeviceList {
  std::vector<ListedDevice> devices;
  OCLSP_JSON(devices)
};

struct TargetList {
  std::vector<ListedDevice> devices;
  std::vector<std::string> problems;
  OCLSP_JSON(devices, problems)
};

std::vector<DevicePtr> devicesInUse(const Project& project, const LiveChecks& checks) {
  std::vector<DevicePtr> inUse;
  for (const SourceId& source : project.openBuffers()) {
    for (const DevicePtr& device : checks.devicesFor(source)) addDevice(inUse, device);
  }
  return inUse;
}

DeviceList deviceListOf(const std::vector<DevicePtr>& devices, const std::vector<DevicePtr>& inUse) {
  DeviceList list;
  for (const DevicePtr& device : devices) {
    list.devices.push_back({device->name, device->platform, device->label(), shortLabel(*device),
                            device->selector, device->type(),
                            std::ranges::count(inUse, device->address, &Device::address) > 0});
    if (device->isOffline()) list.devices.back().products = device->text(productsProperty);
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
                   const std::vector<DevicePtr> inUse = devicesInUse(project, checks);
                   std::vector<DevicePtr> devices = devicesOf(machines);
                   std::ranges::copy_if(inUse, std::back_inserter(devices), &Device::isOffline);
                   reply(protocol::toJson(deviceListOf(devices, inUse)));
                 });
  });
  client.addCommand("oclsp.listOfflineTargets", [&](const RawJson&, const CommandReply& reply) {
    listOfflineCompilers(
        compiler, project.configuration().remotes(), [&, reply](const std::vector<Machine>& compilers) {
          TargetList list{deviceListOf(devicesOf(compilers), devicesInUse(project, checks)).devices};
          for (const Machine& each : compilers) {
            if (each.remote.empty() && each.listing.devices.empty())
              list.problems.push_back(whyNoTargets(each));
          }
          reply(protocol::toJson(list));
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
