#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/event_loop.hpp"
#include "driver/client/worker.hpp"
#include "driver/compiler.hpp"

namespace oclsp {

/// Lists the devices of one host, each driver in a worker of its own and all at once. A host that names an
/// offline compiler has that as its only driver.
class DeviceDiscovery {
 public:
  struct LoadedWorker {
    /// Null if it has been taken or let go.
    std::unique_ptr<Worker> worker;
    Milliseconds loadTime{};
  };

  /// `offlineLibrary` is the user's choice, if any. `done` may destroy this object.
  DeviceDiscovery(EventLoop& loop, WorkerHost host, std::string offlineLibrary,
                  std::function<void(DeviceListing)> done);

  /// The worker that listed a driver, which spares loading it again.
  LoadedWorker takeWorker(const std::string& library);

 private:
  struct DriverAttempt {
    wire::RegisteredDriver registration;
    LoadedWorker loaded;
    std::chrono::steady_clock::time_point started;
    std::optional<wire::DriverLoaded> answer;
    bool retried = false;
    /// It is the OpenCL library itself, and waits to see whether any other has a device.
    bool isLastResort = false;
    /// What a confined worker said, once an unconfined one is asked too.
    std::optional<wire::DriverLoaded> confinedAnswer;
  };

  void greet();
  void greeted(wire::WorkerMessage message);
  void load(DriverAttempt& driver, std::unique_ptr<Worker> greetedWorker);
  void hear(DriverAttempt& driver, wire::WorkerMessage message);
  void finishIfComplete();
  void finish(DeviceListing listing);

  EventLoop& loop_;
  WorkerHost host_;
  std::string offlineLibrary_;
  std::function<void(DeviceListing)> done_;
  std::unique_ptr<Worker> first_;
  bool retriedGreeting_ = false;
  DeviceListing listing_;
  std::vector<DriverAttempt> drivers_;
  Timer release_;
};

}  // namespace oclsp
