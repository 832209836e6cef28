#include "driver/client/pool.hpp"

#include <algorithm>
#include <utility>
#include <variant>

#include <fmt/core.h>

#include "driver/log/usage.hpp"
#include "driver/wire/tuning.hpp"

namespace oclsp {
namespace {

using Clock = std::chrono::steady_clock;
using Reason = wire::DeathReason;

constexpr size_t unlimited = ~size_t{0};
constexpr size_t mostKeystrokeWorkers = 3;
constexpr Milliseconds leastStartCost{100};
constexpr std::chrono::minutes capacityLifetime{1};
constexpr unsigned mostStartAttempts = 3;

}  // namespace

struct Pool::PooledBuild {
  BuildRequest request;
  Urgency urgency;
  /// Empty once it is withdrawn.
  std::function<void(BuildOutcome)> done;
  /// Null once it has ended.
  Pool* pool = nullptr;
  BuildOutcome outcome;
  Clock::time_point started;
  bool retried = false;
};

struct Pool::WorkerSlot {
  explicit WorkerSlot(EventLoop& loop) : dismissal(loop) {}

  bool idle() const { return ready && !job; }

  std::unique_ptr<Worker> worker;
  Clock::time_point created = Clock::now();
  bool adopted = false;
  bool ready = false;
  PooledBuildPtr job;
  /// Ends a worker that has been idle for long, or whose build is withdrawn and drags on.
  Timer dismissal;
};

Pool::Pool(EventLoop& loop, WorkerOptions options, WorkerHost host, DevicePtr device,
           std::unique_ptr<Worker> loaded, Milliseconds loadTime)
    : loop_(loop),
      options_(options),
      host_(std::move(host)),
      device_(std::move(device)),
      startCost_(std::max(loadTime, leastStartCost)),
      capacity_(unlimited),
      backOff_(loop),
      reconsider_(loop) {
  options_.jobs = std::max(options_.jobs, 1U);
  if (loaded) addWorker(std::move(loaded));
}

Pool::~Pool() {
  for (const WorkerSlot& slot : slots_) {
    if (slot.job) queue_.push_front(slot.job);
  }
  failWaiting("The workers were restarted.");
}

Ticket Pool::build(BuildRequest request, Urgency urgency, std::function<void(BuildOutcome)> done) {
  const auto job =
      std::make_shared<PooledBuild>(PooledBuild{std::move(request), urgency, std::move(done), this});
  if (const BuildOutcome* known = fatal_.find(job->request)) {
    job->outcome = *known;
    finish(job);
  } else {
    queue_.insert(
        std::ranges::find_if(queue_, [&](const PooledBuildPtr& other) { return other->urgency > urgency; }),
        job);
    schedule();
  }
  return {job.get(), [weak = std::weak_ptr(job)](void*) {
            const PooledBuildPtr withdrawn = weak.lock();
            if (!withdrawn) return;
            // Destroyed last, since it may hold other tickets.
            const auto callback = std::exchange(withdrawn->done, nullptr);
            if (withdrawn->pool != nullptr) withdrawn->pool->withdraw(*withdrawn);
          }};
}

void Pool::setJobs(unsigned jobs) {
  options_.jobs = std::max(jobs, 1U);
  schedule();
}

void Pool::schedule() {
  while (startNext()) {
  }
  if (backOff_.pending()) return;
  if (slots_.empty() || Clock::now() > capacityExpiry_) capacity_ = unlimited;
  const size_t wanted = std::min(workersWanted(), capacity_);
  while (slots_.size() < wanted) addWorker(nullptr);
}

bool Pool::startNext() {
  const auto next =
      std::ranges::find_if(queue_, [this](const PooledBuildPtr& job) { return mayStart(job->urgency); });
  if (next == queue_.end()) return false;
  // A keystroke's build goes to the oldest worker, which has warmed up the most and holds its headers.
  WorkerSlot* chosen = nullptr;
  for (WorkerSlot& slot : slots_) {
    if (slot.idle() && (chosen == nullptr || (*next)->urgency != Urgency::Keystroke)) chosen = &slot;
  }
  if (chosen == nullptr) return false;
  chosen->job = std::move(*next);
  queue_.erase(next);
  chosen->dismissal.cancel();
  chosen->job->started = Clock::now();
  chosen->worker->build(chosen->job->request);
  return true;
}

bool Pool::mayStart(Urgency urgency) const {
  if (!options_.interactive || urgency == Urgency::Keystroke) return true;
  if (running(urgency) >= options_.jobs) return false;
  // One warm worker is always left for keystrokes, unless the device takes only one.
  return capacity_ == 1 || readyWorkers() >= running(Urgency::Dependent) + running(Urgency::Background) + 2;
}

size_t Pool::workersWanted() {
  const size_t jobs = options_.jobs;
  const auto busy =
      static_cast<size_t>(std::ranges::count_if(slots_, [](const WorkerSlot& slot) { return !!slot.job; }));
  if (!options_.interactive) return std::min(jobs, busy + queue_.size());
  if (queue_.empty() && busy == 0) return 0;

  // A keystroke's build waits for the one before it, but not for much longer than a new worker takes to
  // start.
  size_t forKeystrokes = 1;
  const bool keystrokeWaits = !queue_.empty() && queue_.front()->urgency == Urgency::Keystroke;
  for (const WorkerSlot& slot : slots_) {
    if (!keystrokeWaits || !slot.job || slot.job->urgency != Urgency::Keystroke) continue;
    const auto patience = std::chrono::ceil<Milliseconds>(slot.job->started + 2 * startCost_ - Clock::now());
    if (patience.count() > 0) {
      reconsider_.start(patience, [this] { schedule(); });
    } else {
      ++forKeystrokes;
    }
  }
  const auto lane = [&](Urgency urgency) { return std::min(jobs, running(urgency) + waiting(urgency)); };
  return std::min(forKeystrokes, mostKeystrokeWorkers) + lane(Urgency::Dependent) + lane(Urgency::Background);
}

size_t Pool::running(Urgency urgency) const {
  return std::ranges::count_if(
      slots_, [&](const WorkerSlot& slot) { return slot.job && slot.job->urgency == urgency; });
}

size_t Pool::waiting(Urgency urgency) const {
  return std::ranges::count(queue_, urgency, &PooledBuild::urgency);
}

size_t Pool::readyWorkers() const {
  return std::ranges::count(slots_, true, &WorkerSlot::ready);
}

void Pool::releaseLater(WorkerSlot& slot) {
  if (!options_.interactive) return;
  const Milliseconds spareTime = tuning::idleTime() / 10;
  slot.dismissal.start(spareTime, [this, &slot, spareTime] {
    const auto takesKeystrokes = [&slot](const WorkerSlot& other) {
      return &other != &slot && other.ready && (!other.job || other.job->urgency == Urgency::Keystroke);
    };
    if (std::ranges::any_of(slots_, takesKeystrokes) && queue_.empty()) return remove(slot);
    if (slots_.size() > 1) return releaseLater(slot);
    slot.dismissal.start(tuning::idleTime() - spareTime,
                         [this, &slot] { slots_.size() > 1 ? releaseLater(slot) : remove(slot); });
  });
}

void Pool::addWorker(std::unique_ptr<Worker> loaded) {
  WorkerSlot& slot = slots_.emplace_back(loop_);
  auto listener = [this, &slot](wire::WorkerMessage message) { hear(slot, std::move(message)); };
  slot.adopted = loaded != nullptr;
  if (slot.adopted) {
    slot.worker = std::move(loaded);
    slot.worker->setListener(listener);
    slot.worker->open(*device_, false);
  } else {
    slot.worker = std::make_unique<Worker>(loop_, host_, listener);
  }
}

void Pool::hear(WorkerSlot& slot, wire::WorkerMessage message) {
  if (const auto* death = std::get_if<wire::Died>(&message)) {
    died(slot, *death);
  } else if (std::holds_alternative<wire::Hello>(message)) {
    slot.worker->load(device_->address.driver, false);
  } else if (const auto* loaded = std::get_if<wire::DriverLoaded>(&message)) {
    if (loaded->platforms.empty()) {
      failedToStart(slot, startTrouble(loaded->problem), false);
    } else {
      slot.worker->open(*device_, options_.interactive && queue_.empty());
    }
  } else if (const auto* opened = std::get_if<wire::DeviceOpened>(&message)) {
    if (!opened->problem.empty()) {
      // The worker before it may not have given up its context yet.
      failedToStart(slot, startTrouble(opened->problem), slots_.size() == 1);
    } else {
      slot.ready = true;
      failedStarts_ = 0;
      const auto took = std::chrono::duration_cast<Milliseconds>(Clock::now() - slot.created);
      if (!slot.adopted) startCost_ = std::max(took, leastStartCost);
      releaseLater(slot);
    }
  } else if (auto* compiled = std::get_if<wire::UnitCompiled>(&message); compiled != nullptr && slot.job) {
    return slot.job->outcome.compiles.push_back(std::move(compiled->result));
  } else if (auto* result = std::get_if<wire::BuildEnded>(&message); result != nullptr && slot.job) {
    built(slot, std::move(*result));
  } else {
    died(slot, {Reason::Outside, "answered out of turn"});
  }
  schedule();
}

void Pool::built(WorkerSlot& slot, wire::BuildEnded result) {
  const PooledBuildPtr job = std::exchange(slot.job, nullptr);
  slot.dismissal.cancel();
  result.needsReplacing ? remove(slot) : releaseLater(slot);
  if (!result.problem.empty()) {
    backOff();
    return fail(job, driverTrouble(result.problem));
  }
  restarts_.succeeded();
  if (result.finished.link) addReportedUsage(result.finished.link->log, result.finished.kernels);
  job->outcome.end = std::move(result.finished);
  job->outcome.elapsed = result.elapsed;
  finish(job);
}

void Pool::died(WorkerSlot& slot, const wire::Died& death) {
  const bool unreachable = death.reason == Reason::Unreachable;
  const std::string explanation = unreachable ? death.cause : driverTrouble(describeFailedStart(death));
  if (!slot.ready) {
    return failedToStart(slot, explanation, death.reason == Reason::Outside || (unreachable && slot.adopted));
  }
  const PooledBuildPtr job = std::move(slot.job);
  remove(slot);
  if (!job) return;
  backOff();

  if (unreachable || death.reason == Reason::Outside) {
    if (!job->done || std::exchange(job->retried, true)) return fail(job, explanation);
    // What ended one worker has probably ended the idle ones too, and the news may not have come yet.
    slots_.remove_if(std::mem_fn(&WorkerSlot::idle));
    job->outcome = {};
    queue_.insert(std::ranges::find_if(
                      queue_, [&](const PooledBuildPtr& other) { return other->urgency >= job->urgency; }),
                  job);
    return;
  }
  if (death.reason == Reason::Deadline) {
    job->outcome.end = TimedOut{job->request.timeout};
  } else {
    job->outcome.end = Crashed{death.cause, death.lastOutput};
  }
  job->outcome.elapsed = std::chrono::duration_cast<std::chrono::microseconds>(Clock::now() - job->started);
  fatal_.add(job->request, job->outcome);
  finish(job);
}

void Pool::failedToStart(WorkerSlot& slot, const std::string& explanation, bool worthRetrying) {
  remove(slot);
  backOff();
  if (worthRetrying && ++failedStarts_ < mostStartAttempts) return;
  failedStarts_ = 0;
  capacity_ = slots_.size();
  capacityExpiry_ = Clock::now() + capacityLifetime;
  if (slots_.empty()) failWaiting(explanation);
}

void Pool::backOff() {
  if (const Milliseconds pause = restarts_.failed(); pause.count() > 0)
    backOff_.start(pause, [this] { schedule(); });
}

void Pool::remove(const WorkerSlot& slot) {
  slots_.remove_if([&slot](const WorkerSlot& other) { return &other == &slot; });
}

void Pool::withdraw(PooledBuild& job) {
  const auto isJob = [&job](const PooledBuildPtr& other) { return other.get() == &job; };
  const auto slot = std::ranges::find_if(slots_, isJob, &WorkerSlot::job);
  if (slot == slots_.end()) {
    queue_.erase(std::ranges::find_if(queue_, isJob));
    return;
  }
  // The build gets as long to finish as a new worker takes to start. Then its worker is killed.
  slot->dismissal.start(startCost_, [this, slot] {
    slot->job->pool = nullptr;
    slots_.erase(slot);
    schedule();
  });
}

void Pool::finish(const PooledBuildPtr& job) {
  job->pool = nullptr;
  loop_.post([job] {
    if (const auto done = std::exchange(job->done, nullptr)) done(std::move(job->outcome));
  });
}

void Pool::fail(const PooledBuildPtr& job, std::string reason) {
  job->outcome.end = Unavailable{std::move(reason)};
  finish(job);
}

void Pool::failWaiting(const std::string& reason) {
  for (const PooledBuildPtr& job : std::exchange(queue_, {})) fail(job, reason);
}

std::string Pool::startTrouble(const std::string& clause) const {
  return driverTrouble(clause) +
         (host_.confine
              ? R"( If it needs more than its confinement allows, put "confine": false in your own settings.)"
              : "");
}

std::string Pool::driverTrouble(const std::string& clause) const {
  return fmt::format("The driver of {} cannot be used: {}. Run `oclsp doctor` to test it.", device_->label(),
                     clause);
}

}  // namespace oclsp
