#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/os/console.hpp"
#include "driver/client/devices.hpp"
#include "lsp/cli/command.hpp"
#include "lsp/cli/doctor/driver_findings.hpp"
#include "lsp/cli/report/device_tables.hpp"
#include "lsp/ide/devices/machines.hpp"
#include "lsp/workspace/settings/configuration.hpp"
#include "protocol/json_mapping.hpp"

namespace oclsp {
namespace {

struct DevicesArguments {
  bool verbose = false;
  bool offline = false;
  std::string format = "text";
};

struct DeviceJson {
  std::string name;
  std::string platform;
  std::string selector;
  std::map<std::string, PropertyValue> info;
  /// These two only for the target of an offline compiler.
  std::optional<std::string> compiler;
  std::optional<std::string> products;
  OCLSP_JSON(name, platform, selector, info, compiler, products)
};

struct ListingJson {
  std::vector<DeviceJson> devices;
  std::vector<std::string> problems;
  OCLSP_JSON(devices, problems)
};

/// A platform without devices, such as Mesa's Clover, is so common that it is named only when there is no
/// device at all.
std::vector<std::string> driverProblems(const std::vector<Machine>& machines, bool anyDevice) {
  std::vector<std::string> problems;
  for (const Machine& machine : machines) {
    for (const DoctorFinding& finding : examineDrivers(machine)) {
      if (finding.health == Health::Good || (anyDevice && finding.step == DoctorStep::Devices)) continue;
      // It is no fault of a driver, and on most systems nothing can be done about it.
      if (finding.step == DoctorStep::Confinement) continue;
      problems.push_back(finding.withAdvice());
    }
  }
  return problems;
}

std::vector<std::string> compilerProblems(const std::vector<Machine>& compilers) {
  std::vector<std::string> problems;
  for (const Machine& compiler : compilers) {
    if (compiler.listing.devices.empty()) problems.push_back(whyNoTargets(compiler));
  }
  // A remote that cannot be reached says so for each vendor.
  problems.erase(std::unique(problems.begin(), problems.end()), problems.end());
  return problems;
}

std::string asJson(const std::vector<DevicePtr>& devices, const std::vector<std::string>& problems) {
  ListingJson listing{.problems = problems};
  for (const DevicePtr& device : devices) {
    listing.devices.push_back({device->name, device->platform, device->selector});
    for (const Property& property : device->properties)
      listing.devices.back().info[property.name] = property.value;
    if (!device->isOffline()) continue;
    listing.devices.back().compiler = device->text("CL_DRIVER_VERSION");
    listing.devices.back().products = device->text(productsProperty);
  }
  return protocol::toJson(listing).text + "\n";
}

int runDevices(const DevicesArguments& arguments) {
  EventLoop loop;
  Configuration configuration;
  const std::shared_ptr<Compiler> compiler = startWorkers(loop, {});
  const std::vector<Machine> machines = arguments.offline
                                            ? listOfflineCompilers(loop, *compiler, configuration)
                                            : listMachines(loop, *compiler, configuration);
  const std::vector<DevicePtr> devices = devicesOf(machines);
  const std::vector<std::string> problems =
      arguments.offline ? compilerProblems(machines) : driverProblems(machines, !devices.empty());

  if (arguments.format == "json") {
    print(Stream::Output, asJson(devices, problems));
  } else if (!devices.empty()) {
    const auto table = arguments.offline ? targetTable : deviceTable;
    print(Stream::Output, arguments.verbose ? deviceDetails(devices) : table(devices));
  }
  for (const std::string& problem : problems) complain(problem);
  if (!devices.empty()) return exit_status::clean;
  if (!arguments.offline) complain("no OpenCL device was found. `oclsp doctor` tests each step.");
  return exit_status::couldNotCheck;
}

}  // namespace

CommandAction declareDevices(CLI::App& command) {
  const auto arguments = std::make_shared<DevicesArguments>();
  command.add_flag("-v,--verbose", arguments->verbose, "Show every property of each device");
  command.add_flag("--offline", arguments->offline, "List the GPUs that can be built for without being here");
  addFormat(command, {"text", "json"}, arguments->format, "JSON has every property");
  return [arguments] { return runDevices(*arguments); };
}

}  // namespace oclsp
