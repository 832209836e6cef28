#pragma once

#include <chrono>
#include <functional>
#include <list>
#include <memory>
#include <string>

#include "base/event_loop.hpp"
#include "driver/client/back_off.hpp"
#include "driver/client/devices.hpp"
#include "driver/client/fatal_builds.hpp"
#include "driver/client/worker.hpp"

namespace oclsp {

/// The workers of one device, and the builds that wait for them. `Compiler::build` has the contract.
class Pool {
 public:
  /// `loaded` is a worker that has loaded the device's driver already, or null.
  Pool(EventLoop& loop, WorkerOptions options, WorkerHost host, DevicePtr device,
       std::unique_ptr<Worker> loaded, Milliseconds loadTime);
  /// Builds that are left end as Unavailable.
  ~Pool();

  Ticket build(BuildRequest request, Urgency urgency, std::function<void(BuildOutcome)> done);
  void setJobs(unsigned jobs);
  void forgetTimeouts() { fatal_.forgetTimeouts(); }

 private:
  struct PooledBuild;
  struct WorkerSlot;
  using PooledBuildPtr = std::shared_ptr<PooledBuild>;

  // Which build runs where, and how many workers there are.
  void schedule();
  bool startNext();
  bool mayStart(Urgency urgency) const;
  size_t workersWanted();
  size_t running(Urgency urgency) const;
  size_t waiting(Urgency urgency) const;
  size_t readyWorkers() const;
  void releaseLater(WorkerSlot& slot);

  // The life of a worker.
  void addWorker(std::unique_ptr<Worker> loaded);
  void hear(WorkerSlot& slot, wire::WorkerMessage message);
  void built(WorkerSlot& slot, wire::BuildEnded result);
  void died(WorkerSlot& slot, const wire::Died& death);
  void failedToStart(WorkerSlot& slot, const std::string& explanation, bool worthRetrying);
  void backOff();
  void remove(const WorkerSlot& slot);

  // The life of a build.
  void withdraw(PooledBuild& job);
  void finish(const PooledBuildPtr& job);
  void fail(const PooledBuildPtr& job, std::string reason);
  void failWaiting(const std::string& reason);
  std::string startTrouble(const std::string& clause) const;
  std::string driverTrouble(const std::string& clause) const;

  EventLoop& loop_;
  WorkerOptions options_;
  WorkerHost host_;
  DevicePtr device_;
  std::list<WorkerSlot> slots_;
  /// The most urgent first.
  std::list<PooledBuildPtr> queue_;
  FatalBuilds fatal_;
  /// How long the last new worker took to become ready.
  Milliseconds startCost_;
  /// Lowered for a while when a worker fails to start beside others, as on a GPU that allows one context.
  size_t capacity_;
  std::chrono::steady_clock::time_point capacityExpiry_;
  BackOff restarts_{workerRestarts};
  unsigned failedStarts_ = 0;
  /// No worker is started while this is pending.
  Timer backOff_;
  /// Schedules again once a keystroke's build has run for so long that another worker is worth starting.
  Timer reconsider_;
};

}  // namespace oclsp
