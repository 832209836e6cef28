#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/console.hpp"
#include "lsp/cli/command.hpp"
#include "lsp/insight/device_table.hpp"
#include "lsp/insight/driver_findings.hpp"
#include "lsp/insight/machines.hpp"
#include "lsp/settings/configuration.hpp"
#include "protocol/json_mapping.hpp"

namespace oclsp {
namespace {

struct Options {
  bool verbose = false;
  std::string format = "text";
};

struct DeviceJson {
  std::string name;
  std::string platform;
  std::string selector;
  std::map<std::string, PropertyValue> info;
  OCLSP_JSON(name, platform, selector, info)
};

struct ListingJson {
  std::vector<DeviceJson> devices;
  std::vector<std::string> problems;
  OCLSP_JSON(devices, problems)
};

/// A platform without devices, such as Mesa's Clover, is so common that it is named only when there is no
/// device at all.
std::vector<std::string> problemsOf(const std::vector<Machine>& machines, bool anyDevice) {
  std::vector<std::string> problems;
  for (const Machine& machine : machines) {
    for (const Finding& finding : examineDrivers(machine)) {
      if (finding.health == Health::Good || (anyDevice && finding.step == Step::Devices)) continue;
      problems.push_back(finding.text + (finding.advice.empty() ? "" : ". " + finding.advice));
    }
  }
  return problems;
}

std::string asJson(const std::vector<DevicePtr>& devices, const std::vector<std::string>& problems) {
  ListingJson listing{.problems = problems};
  for (const DevicePtr& device : devices) {
    listing.devices.push_back({device->name, device->platform, device->selector});
    for (const Property& property : device->properties)
      listing.devices.back().info[property.name] = property.value;
  }
  return protocol::toJson(listing).text + "\n";
}

int runDevices(const Options& options) {
  EventLoop loop;
  Devices workers(loop, {});
  Configuration configuration;
  const std::vector<Machine> machines = listMachines(loop, workers, configuration);
  const std::vector<DevicePtr> devices = devicesOf(machines);
  const std::vector<std::string> problems = problemsOf(machines, !devices.empty());

  if (options.format == "json") {
    print(Stream::Output, asJson(devices, problems));
  } else if (!devices.empty()) {
    print(Stream::Output, options.verbose ? deviceDetails(devices) : deviceTable(devices));
  }
  for (const std::string& problem : problems) complain(problem);
  if (!devices.empty()) return exit_status::clean;
  complain("no OpenCL device was found. `oclsp doctor` tests each step.");
  return exit_status::couldNotCheck;
}

std::function<int()> declareDevices(Arguments& arguments) {
  const auto options = std::make_shared<Options>();
  arguments.flag("-v,--verbose", options->verbose, "Show every property of each device");
  arguments.choice("--format", {"text", "json"}, options->format, "JSON has every property");
  return [options] { return runDevices(*options); };
}

const Registered<Command> devicesCommand({"devices", "List the devices of this machine and of your remotes",
                                          declareDevices});

}  // namespace
}  // namespace oclsp
