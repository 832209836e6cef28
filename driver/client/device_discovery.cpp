#include "driver/client/device_discovery.hpp"

#include <algorithm>
#include <set>
#include <utility>
#include <variant>

#include "base/strings.hpp"
#include "driver/client/selectors.hpp"

namespace oclsp {
namespace {

using Clock = std::chrono::steady_clock;
using Reason = wire::DeathReason;

/// Long enough for a selection to follow the listing. A loaded driver holds hundreds of megabytes.
constexpr Milliseconds keepUnusedWorkers{3000};

bool hasDevices(const wire::DriverLoaded& answer) {
  return std::ranges::any_of(answer.platforms,
                             [](const wire::ListedPlatform& platform) { return !platform.devices.empty(); });
}

}  // namespace

DeviceDiscovery::DeviceDiscovery(EventLoop& loop, WorkerHost host, std::string offlineLibrary,
                                 std::function<void(DeviceListing)> done)
    : loop_(loop),
      host_(std::move(host)),
      offlineLibrary_(std::move(offlineLibrary)),
      done_(std::move(done)),
      release_(loop) {
  greet();
}

DeviceDiscovery::LoadedWorker DeviceDiscovery::takeWorker(const std::string& library) {
  for (DriverAttempt& driver : drivers_) {
    if (driver.answer && driver.registration.library == library) return std::move(driver.loaded);
  }
  return {};
}

void DeviceDiscovery::greet() {
  first_ = std::make_unique<Worker>(loop_, host_, std::bind_front(&DeviceDiscovery::greeted, this));
}

void DeviceDiscovery::greeted(wire::WorkerMessage message) {
  if (const auto* death = std::get_if<wire::Died>(&message)) {
    if (death->reason == Reason::Unreachable) return finish({.problem = death->cause});
    if (!std::exchange(retriedGreeting_, true)) return greet();
    return finish({.problem = "oclsp-driver does not start: " + describeFailedStart(*death) + "."});
  }
  if (host_.offline) {
    drivers_.push_back({{.library = offlineLibrary_}});
    return load(drivers_.front(), std::move(first_));
  }
  auto& hello = std::get<wire::Hello>(message);
  listing_.loaderAdvice = printable(hello.loaderAdvice);
  listing_.driverAdvice = printable(hello.driverAdvice);
  for (wire::RegisteredDriver& registration : hello.drivers) drivers_.push_back({std::move(registration)});
  for (DriverAttempt& driver : drivers_) {
    if (driver.registration.problem.empty() && !driver.registration.library.empty()) {
      load(driver, std::move(first_));
    } else {
      driver.answer = {.problem = driver.registration.problem};
      driver.isLastResort = driver.registration.problem.empty();
    }
  }
  finishIfComplete();
}

void DeviceDiscovery::load(DriverAttempt& driver, std::unique_ptr<Worker> greetedWorker) {
  auto listener = [this, &driver](wire::WorkerMessage message) { hear(driver, std::move(message)); };
  driver.started = Clock::now();
  if (greetedWorker) {
    greetedWorker->setListener(listener);
    greetedWorker->load(driver.registration.library, true);
    driver.loaded.worker = std::move(greetedWorker);
  } else {
    WorkerHost host = host_;
    host.confine = host.confine && !driver.confinedAnswer;
    driver.loaded.worker = std::make_unique<Worker>(loop_, std::move(host), listener);
  }
}

void DeviceDiscovery::hear(DriverAttempt& driver, wire::WorkerMessage message) {
  if (driver.answer) return driver.loaded.worker.reset();
  if (std::holds_alternative<wire::Hello>(message)) {
    return driver.loaded.worker->load(driver.registration.library, true);
  }
  if (auto* loaded = std::get_if<wire::DriverLoaded>(&message)) {
    // Confinement may be what hides the devices. NVIDIA's driver, for one, has a privileged program make its
    // device nodes at the first use after booting. Listing reads nothing of a project, so it needs no
    // confinement.
    if (!hasDevices(*loaded) && host_.confine && !host_.offline && !driver.confinedAnswer &&
        !driver.registration.library.empty()) {
      driver.confinedAnswer = std::move(*loaded);
      return load(driver, nullptr);
    }
    driver.answer = std::move(*loaded);
    driver.loaded.loadTime = std::chrono::duration_cast<Milliseconds>(Clock::now() - driver.started);
  } else if (const auto* death = std::get_if<wire::Died>(&message)) {
    const bool unreachable = death->reason == Reason::Unreachable;
    const bool blameless = unreachable || death->reason == Reason::Outside;
    if (blameless && !std::exchange(driver.retried, true)) return load(driver, nullptr);
    if (unreachable && !host_.remote.empty()) return finish({.problem = death->cause});
    driver.answer = {.problem = describeFailedStart(*death)};
  } else {
    driver.answer = {.problem = "its worker answered out of turn"};
  }
  if (driver.confinedAnswer) driver.answer->unconfined = driver.confinedAnswer->unconfined;
  // The unconfined worker must never get a source.
  if (driver.confinedAnswer || !hasDevices(*driver.answer)) driver.loaded.worker.reset();
  finishIfComplete();
}

void DeviceDiscovery::finishIfComplete() {
  if (std::ranges::any_of(drivers_, [](const DriverAttempt& driver) { return !driver.answer; })) return;
  const auto lastResort = std::ranges::find_if(drivers_, &DriverAttempt::isLastResort);
  if (lastResort != drivers_.end() && std::ranges::none_of(drivers_, [](const DriverAttempt& driver) {
        return hasDevices(*driver.answer);
      })) {
    lastResort->isLastResort = false;
    lastResort->answer.reset();
    return load(*lastResort, std::move(first_));
  }
  first_.reset();
  DeviceListing listing = std::move(listing_);
  std::vector<Device> devices;
  std::set<std::string> files;
  for (DriverAttempt& driver : drivers_) {
    if (!driver.answer->file.empty() && !files.insert(driver.answer->file).second) continue;
    const std::string& library = driver.registration.library;
    const bool isLoader = library.empty() && !host_.offline && !driver.answer->withoutLoader;
    if (isLoader && driver.answer->problem.empty()) continue;
    DriverReport report{printable(driver.registration.place), printable(library)};
    if (driver.answer->withoutLoader) report = {"the OpenCL library", printable(driver.answer->file)};
    if (host_.offline) report.library = printable(driver.answer->file);
    report.problem = printable(driver.answer->problem);
    report.unconfined = printable(driver.answer->unconfined);
    DeviceAddress address{.remote = host_.remote, .driver = library, .offline = host_.offline};
    for (wire::ListedPlatform& platform : driver.answer->platforms) {
      report.platforms.push_back(platform.name);
      report.deviceCount += platform.devices.size();
      address.device = 0;
      for (wire::ListedDevice& device : platform.devices) {
        devices.push_back({address, device.name, platform.name, {}, std::move(device.properties)});
        // The fingerprint of a worker without confinement is not that of the ones that will build.
        if (!driver.confinedAnswer) devices.back().fingerprint = driver.answer->fingerprint;
        ++address.device;
      }
      ++address.platform;
    }
    listing.drivers.push_back(std::move(report));
  }
  listing.devices = withSelectors(std::move(devices));
  release_.start(keepUnusedWorkers, [this] {
    for (DriverAttempt& driver : drivers_) driver.loaded.worker.reset();
  });
  finish(std::move(listing));
}

void DeviceDiscovery::finish(DeviceListing listing) {
  if (!listing.problem.empty()) {
    first_.reset();
    drivers_.clear();
  }
  std::exchange(done_, nullptr)(std::move(listing));
}

}  // namespace oclsp
