// All that the checks know of drivers. The requests and outcomes of builds are in build.hpp.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/event_loop.hpp"
#include "driver/build.hpp"
#include "driver/device/device.hpp"
#include "driver/device/device_query.hpp"

namespace oclsp {

/// The command that starts `oclsp-driver` on each remote, by name.
using Remotes = std::map<std::string, std::vector<std::string>>;

/// What only the user's own settings may say about compilers.
struct CompilerSettings {
  Remotes remotes;
  bool confine = true;
  /// The libraries of offline compilers on this machine. One that is empty or left out is looked for.
  std::map<OfflineVendor, std::string> libraries;

  bool operator==(const CompilerSettings&) const = default;
};

struct DriverReport {
  /// The .icd file, or another description of where the driver is registered.
  std::string registration;
  std::string library;
  std::vector<std::string> platforms;
  size_t deviceCount = 0;
  /// Why it gave no platform, such as the dynamic linker's message or a crash. Empty if it loaded.
  std::string problem;
  /// Why its workers are not confined, as a clause. Empty if they are.
  std::string unconfined;
};

struct DeviceListing {
  std::vector<DevicePtr> devices;
  std::vector<DriverReport> drivers;
  /// Why nothing could be asked: no `oclsp-driver`, or a remote that cannot be reached.
  std::string problem;
  /// How to install these on that machine, in sentences. The first is empty if the loader is there.
  std::string loaderAdvice;
  std::string driverAdvice;
};

struct DeviceSelection {
  /// Probed, and without repeats.
  std::vector<DevicePtr> devices;
  std::vector<std::string> warnings;
  /// Set exactly when there are no devices: what is missing and what to do.
  std::string error;
};

enum class Urgency {
  /// Somebody is waiting for it. It goes first, and never waits for a less urgent build to end.
  Keystroke,
  /// A file that depends on the one being edited, and the whole compile when typing pauses.
  Dependent,
  /// Links, bisection and batch work.
  Background,
};

/// Finds devices and builds on them. Nothing blocks. Callbacks run on the loop, never from within the call
/// that asked for them, and not after destruction.
class Compiler {
 public:
  virtual ~Compiler() = default;

  /// Lists this machine, or a remote.
  virtual void list(const std::string& remote, std::function<void(const DeviceListing&)> done) = 0;
  /// Lists the targets of one offline compiler there. The one `DriverReport` says why there are none.
  virtual void listOffline(const std::string& remote, OfflineVendor vendor,
                           std::function<void(const DeviceListing&)> done) = 0;
  virtual void select(const DeviceQuery& query, std::function<void(const DeviceSelection&)> done) = 0;
  /// An interactive compiler selects devices before it has tried their linkers, which are slow to start. This
  /// gives the one device with its final traits, or the error that it cannot build. Call it before a link.
  virtual void probeLinker(const DevicePtr& device, std::function<void(const DeviceSelection&)> done) = 0;
  /// Builds of one urgency start in order. Dropping the ticket withdraws the build.
  [[nodiscard]] virtual Ticket build(const DevicePtr& device, BuildRequest request, Urgency urgency,
                                     std::function<void(BuildOutcome)> done) = 0;
  /// Asks what these macros expand to under `options`. A name that could not be asked about is left out.
  virtual void macros(const DevicePtr& device, const std::string& options, std::vector<std::string> names,
                      std::function<void(const MacroValues&)> done) = 0;

  /// What a change affects is restarted.
  virtual void configure(const CompilerSettings& settings) = 0;
  /// Sets how many background builds may run at once on one device. Builds that are running go on.
  virtual void setJobs(unsigned jobs) = 0;
  /// Lets the requests that timed out be built again, since the machine may only have been busy.
  virtual void forgetTimeouts() = 0;
  /// Forgets all answers, so that drivers are looked for again. Running and waiting builds end as
  /// Unavailable.
  virtual void restart() = 0;
};

}  // namespace oclsp
