// The commands with which an editor lists and picks devices.
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "lsp/insight/device_table.hpp"
#include "lsp/insight/machines.hpp"
#include "lsp/live/live_checks.hpp"
#include "lsp/server/session.hpp"

namespace oclsp {
namespace {

using protocol::RawJson;
using Reply = protocol::Reply<RawJson>;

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

class DeviceCommands {
 public:
  explicit DeviceCommands(Session& session) : session_(session) {}

  void list(const RawJson&, const Reply& reply) {
    listMachines(session_.devices(), session_.project().configuration().remotes(),
                 [this, reply](const std::vector<Machine>& machines) {
                   reply(protocol::toJson(listOf(devicesOf(machines))));
                 });
  }

  /// The choice is tried first, so that a wrong one leaves the devices as they were.
  void select(const RawJson& arguments, const Reply& reply) {
    const auto selectors = protocol::fromJson<std::vector<std::string>>(arguments);
    const size_t choice = ++choices_;
    if (selectors.empty()) return pick({}, reply);
    session_.devices().select({.selectors = selectors}, [=, this](const DeviceSelection& selection) {
      if (selection.devices.empty()) return reply.fail(protocol::ErrorCode::RequestFailed, selection.error);
      if (choice != choices_)
        return reply.fail(protocol::ErrorCode::RequestFailed, "A later choice replaced it.");
      pick(selectors, reply);
    });
  }

  void restartWorkers(const RawJson&, const Reply& reply) {
    session_.checks().restart();
    reply({});
  }

 private:
  void pick(const std::vector<std::string>& selectors, const Reply& reply) {
    session_.project().configuration().pickDevices(selectors);
    session_.checks().reconfigured();
    session_.workspaceChanged();
    reply({});
  }

  DeviceList listOf(const std::vector<DevicePtr>& devices) const {
    std::set<DeviceAddress> inUse;
    for (const std::string& path : session_.project().openBuffers()) {
      for (const DevicePtr& device : session_.checks().devicesFor(path)) inUse.insert(device->address);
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

  Session& session_;
  size_t choices_ = 0;
};

void installDeviceCommands(Session& session) {
  auto* commands = &session.service<DeviceCommands>();
  session.addCommand("oclsp.listDevices", std::bind_front(&DeviceCommands::list, commands));
  session.addCommand("oclsp.selectDevices", std::bind_front(&DeviceCommands::select, commands));
  session.addCommand("oclsp.restartWorkers", std::bind_front(&DeviceCommands::restartWorkers, commands));
}

const Registered<Feature> deviceCommandsFeature({installDeviceCommands});

}  // namespace
}  // namespace oclsp
