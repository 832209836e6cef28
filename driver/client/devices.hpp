// The server's only way to a driver: finding devices, and building on them in worker processes.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/event_loop.hpp"
#include "driver/build.hpp"
#include "driver/device/device.hpp"

namespace oclsp {

/// The command that starts `oclsp-driver` on each remote, by name.
using Remotes = std::map<std::string, std::vector<std::string>>;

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
  /// Why nothing could be asked: no loader, no `oclsp-driver`, or a remote that cannot be reached.
  std::string problem;
};

struct DeviceQuery {
  /// Empty means "auto".
  std::vector<std::string> selectors;
  /// Whether a selector that matches nothing is only a warning while another one matches.
  bool lenient = false;
  /// The name of a device that `auto` takes if it is there.
  std::string preferredName;
  /// The program's -cl-std option, if any. `auto` prefers a device that builds an empty kernel with it.
  std::string languageOption;

  auto operator<=>(const DeviceQuery&) const = default;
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

/// Callbacks run on the loop, never from within the call that asked for them, and not after destruction.
class Devices {
 public:
  struct Options {
    /// Background builds that may run at once on one device.
    unsigned jobs = 1;
    /// Keep a worker warm for keystrokes while background builds run, and let idle workers go.
    bool interactive = false;
    /// Load each driver after the system's C++ library, as a host program does. The doctor compares the two.
    bool likeHostProgram = false;
  };

  Devices(EventLoop& loop, Options options);
  ~Devices();

  void setRemotes(Remotes remotes);
  /// Changes `Options::jobs`. Builds that are running go on.
  void setJobs(unsigned jobs);
  /// Workers are confined unless this says otherwise. A change is a `restart`.
  void setConfinement(bool confine);

  /// Lists this machine, or a remote. The answer is kept until `restart`.
  void list(const std::string& remote, std::function<void(const DeviceListing&)> done);
  /// The answer is kept until `restart` or `setRemotes`, unless a remote could not be reached.
  void select(const DeviceQuery& query, std::function<void(const DeviceSelection&)> done);

  /// Builds of one urgency start in order. A withdrawn build leaves the queue; one that is running is left
  /// to finish if that is likely to be quicker than starting a new worker, and is killed otherwise.
  [[nodiscard]] Ticket build(const DevicePtr& device, BuildRequest request, Urgency urgency,
                             std::function<void(BuildOutcome)> done);

  /// Asks the device's compiler what these macros expand to under `options`. Answers are kept. A name that
  /// could not be asked about is left out.
  void macros(const DevicePtr& device, const std::string& options, std::vector<std::string> names,
              std::function<void(const MacroValues&)> done);

  /// Lets the requests that timed out be built again, since the machine may only have been busy.
  void forgetTimeouts();
  /// Ends all workers and forgets all answers. Running and waiting builds end as Unavailable.
  void restart();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace oclsp
