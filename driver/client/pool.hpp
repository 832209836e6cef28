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

/// The workers of one device, and the builds that wait for them. `Devices::build` has the contract.
class Pool {
 public:
  /// `loaded` is a worker that has loaded the device's driver already, or null.
  Pool(EventLoop& loop, Devices::Options options, Host host, DevicePtr device, std::unique_ptr<Worker> loaded,
       Milliseconds loadTime);
  /// Builds that are left end as Unavailable.
  ~Pool();

  Ticket build(BuildRequest request, Urgency urgency, std::function<void(BuildOutcome)> done);
  void setJobs(unsigned jobs);
  void forgetTimeouts() { fatal_.forgetTimeouts(); }

 private:
  using Clock = std::chrono::steady_clock;
  struct Job;
  struct Slot;
  using JobPtr = std::shared_ptr<Job>;

  // Which build runs where, and how many workers there are.
  void schedule();
  bool startNext();
  bool mayStart(Urgency urgency) const;
  size_t workersWanted();
  size_t running(Urgency urgency) const;
  size_t waiting(Urgency urgency) const;
  size_t readyWorkers() const;
  void releaseLater(Slot& slot);

  // The life of a worker.
  void addWorker(std::unique_ptr<Worker> loaded);
  void hear(Slot& slot, wire::Message message);
  void built(Slot& slot, wire::Built result);
  void died(Slot& slot, const wire::Died& death);
  void failedToStart(Slot& slot, const std::string& explanation, bool worthRetrying);
  void backOff();
  void remove(const Slot& slot);

  // The life of a build.
  void withdraw(Job& job);
  void finish(const JobPtr& job);
  void fail(const JobPtr& job, std::string reason);
  void failWaiting(const std::string& reason);
  std::string startTrouble(const std::string& clause) const;
  std::string driverTrouble(const std::string& clause) const;

  EventLoop& loop_;
  Devices::Options options_;
  Host host_;
  DevicePtr device_;
  std::list<Slot> slots_;
  /// The most urgent first.
  std::list<JobPtr> queue_;
  FatalBuilds fatal_;
  /// How long the last new worker took to become ready.
  Milliseconds startCost_;
  /// Lowered for a while when a worker fails to start beside others, as on a GPU that allows one context.
  size_t capacity_;
  Clock::time_point capacityExpiry_;
  BackOff restarts_{workerRestarts};
  unsigned failedStarts_ = 0;
  /// No worker is started while this is pending.
  Timer backOff_;
  /// For when a running keystroke will have become slow.
  Timer reconsider_;
};

}  // namespace oclsp
