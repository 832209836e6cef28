#include "driver/client/devices.hpp"

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>
#include <variant>

#include <fmt/core.h>

#include "base/os/installation.hpp"
#include "base/task.hpp"
#include "driver/client/async_cache.hpp"
#include "driver/client/device_discovery.hpp"
#include "driver/client/pool.hpp"
#include "driver/client/selection.hpp"
#include "driver/probes.hpp"

namespace oclsp {
namespace {

/// The key of a cached probe. Devices are compared by their addresses.
struct DeviceQuestion {
  DevicePtr device;
  std::string options;
  std::vector<std::string> macros;
  bool withLinker = false;

  bool operator<(const DeviceQuestion& other) const {
    return std::tie(device->address, options, macros, withLinker) <
           std::tie(other.device->address, other.options, other.macros, other.withLinker);
  }
};

std::string unknownRemote(const std::string& remote) {
  return fmt::format(R"(No remote is called "{}". Name it under "remotes" in your own settings.)", remote);
}

template <typename Value>
Task<Value> soon(Value value) {
  co_return value;
}

class WorkerCompiler final : public Compiler, public std::enable_shared_from_this<WorkerCompiler> {
 public:
  using Listings = AsyncCache<DeviceOrigin, DeviceListing>;
  using Probes = AsyncCache<DeviceQuestion, ProbeResult>;
  using Macros = AsyncCache<DeviceQuestion, MacroValues>;
  using Selections = AsyncCache<DeviceQuery, DeviceSelection>;

  WorkerCompiler(EventLoop& loop, WorkerOptions options)
      : loop_(loop),
        options_(options),
        listings_(loop, std::bind_front(&WorkerCompiler::findListing, this)),
        probes_(loop, std::bind_front(&WorkerCompiler::findProbe, this)),
        macros_(loop, std::bind_front(&WorkerCompiler::findMacros, this)),
        selections_(loop, std::bind_front(&WorkerCompiler::findSelection, this)) {}

  void configure(const CompilerSettings& settings) override {
    const CompilerSettings before = std::exchange(settings_, settings);
    if (settings.confine != before.confine) return restart();
    if (settings == before) return;
    forget([&](const std::string& remote) {
      if (remote.empty()) return settings.libraries != before.libraries;
      const auto host = hostFor({remote});
      return !host || !before.remotes.contains(remote) || before.remotes.at(remote) != host->command;
    });
  }

  void setJobs(unsigned jobs) override {
    if (std::exchange(options_.jobs, jobs) == jobs) return;
    for (auto& [address, pool] : pools_) pool.setJobs(jobs);
  }

  void list(const std::string& remote, std::function<void(const DeviceListing&)> done) override {
    listings_.ask({remote}, std::move(done));
  }

  void listOffline(const std::string& remote, OfflineVendor vendor,
                   std::function<void(const DeviceListing&)> done) override {
    listings_.ask({remote, vendor}, std::move(done));
  }

  void select(const DeviceQuery& query, std::function<void(const DeviceSelection&)> done) override {
    selections_.ask(query, std::move(done));
  }

  void probeLinker(const DevicePtr& device, std::function<void(const DeviceSelection&)> done) override {
    // The probe of any other device has gone all the way already.
    const bool withLinker =
        !options_.interactive || (device->traits.compilesSeparately && !device->isOffline());
    probes_.ask(
        {.device = device, .withLinker = withLinker}, [done = std::move(done)](const ProbeResult& result) {
          done(result.device ? DeviceSelection{{result.device}} : DeviceSelection{.error = result.problem});
        });
  }

  Ticket build(const DevicePtr& device, BuildRequest request, Urgency urgency,
               std::function<void(BuildOutcome)> done) override {
    return buildInPool(device, urgency, std::move(request),
                       [alive = weak_from_this(), done = std::move(done)](BuildOutcome outcome) {
                         if (!alive.expired()) done(std::move(outcome));
                       });
  }

  void macros(const DevicePtr& device, const std::string& options, std::vector<std::string> names,
              std::function<void(const MacroValues&)> done) override {
    std::ranges::sort(names);
    macros_.ask({device, options, std::move(names)}, std::move(done));
  }

  void forgetTimeouts() override {
    for (auto& [address, pool] : pools_) pool.forgetTimeouts();
  }

  void restart() override {
    forget([](const std::string&) { return true; });
  }

 private:
  std::optional<WorkerHost> hostFor(const DeviceOrigin& origin) const {
    WorkerHost host{.remote = origin.remote, .confine = settings_.confine, .offline = origin.offline};
    if (origin.remote.empty()) {
      host.command = {helperProgram("oclsp-driver").str()};
      host.likeHostProgram = options_.likeHostProgram;
      return host;
    }
    const auto found = settings_.remotes.find(origin.remote);
    if (found == settings_.remotes.end()) return std::nullopt;
    host.command = found->second;
    return host;
  }

  std::string offlineLibraryFor(const DeviceOrigin& origin) const {
    const bool isGiven =
        origin.offline && origin.remote.empty() && settings_.libraries.contains(*origin.offline);
    return isGiven ? settings_.libraries.at(*origin.offline) : "";
  }

  Ticket buildInPool(const DevicePtr& device, Urgency urgency, BuildRequest request,
                     std::function<void(BuildOutcome)> done) {
    const DeviceAddress& address = device->address;
    auto pool = pools_.find(address);
    if (pool == pools_.end()) {
      const DeviceOrigin origin{address.remote, address.offline};
      auto host = hostFor(origin);
      if (!host)
        return soon(BuildOutcome{.end = Unavailable{unknownRemote(address.remote)}})
            .start(loop_, std::move(done));
      const auto discovery = discoveries_[origin].lock();
      auto [worker, loadTime] =
          discovery ? discovery->takeWorker(address.driver) : DeviceDiscovery::LoadedWorker();
      pool =
          pools_.try_emplace(address, loop_, options_, std::move(*host), device, std::move(worker), loadTime)
              .first;
    }
    return pool->second.build(std::move(request), urgency, std::move(done));
  }

  Ticket findListing(const DeviceOrigin& origin, Listings::Deliver deliver) {
    const std::string& remote = origin.remote;
    auto done = [deliver = std::move(deliver), remote](DeviceListing listing) {
      const bool lasting = listing.problem.empty() || remote.empty();
      deliver(std::move(listing), lasting);
    };
    auto host = hostFor(origin);
    if (!host) return soon(DeviceListing{.problem = unknownRemote(remote)}).start(loop_, std::move(done));
    auto discovery = std::make_shared<DeviceDiscovery>(loop_, std::move(*host), offlineLibraryFor(origin),
                                                       std::move(done));
    discoveries_[origin] = discovery;
    return discovery;
  }

  Ticket findProbe(const DeviceQuestion& question, Probes::Deliver deliver) {
    const DevicePtr& device = question.device;
    const Urgency urgency =
        question.withLinker && options_.interactive ? Urgency::Background : Urgency::Keystroke;
    ProbeBuilder builder = std::bind_front(&WorkerCompiler::buildInPool, this, device, urgency);
    Task<ProbeResult> probe = question.options.empty()
                                  ? probeDevice(device, question.withLinker, std::move(builder))
                                  : probeOption(device, question.options, std::move(builder));
    const auto done = [deliver = std::move(deliver)](ProbeResult result) {
      const bool lasting = !result.transient;
      deliver(std::move(result), lasting);
    };
    return std::move(probe).start(loop_, done, [](const std::string& error) {
      return ProbeResult{nullptr, "oclsp had an internal error: " + error, true};
    });
  }

  /// Asks the compiler only about the names that no earlier question had.
  Ticket findMacros(const DeviceQuestion& question, Macros::Deliver deliver) {
    const DeviceQuestion setting{question.device, question.options};
    std::vector<std::string> unknown = question.macros;
    std::erase_if(unknown, [&](const std::string& name) { return knownMacros_[setting].contains(name); });
    auto done = [=, this, names = question.macros](const BuildOutcome& outcome) {
      MacroValues& known = knownMacros_[setting];
      known.merge(macroAnswers(outcome, unknown));
      MacroValues values;
      for (const std::string& name : names) {
        if (const auto found = known.find(name); found != known.end()) values.insert(*found);
      }
      // A complete answer needs no cache entry, since `knownMacros` has all of it.
      const bool lasting = values.size() < names.size() && !std::holds_alternative<Unavailable>(outcome.end);
      deliver(std::move(values), lasting);
    };
    if (unknown.empty()) return soon(BuildOutcome()).start(loop_, std::move(done));
    return buildInPool(question.device, Urgency::Keystroke,
                       macroQuestion(*question.device, question.options, unknown), std::move(done));
  }

  Ticket findSelection(const DeviceQuery& query, Selections::Deliver deliver) {
    DeviceSource source{
        settings_.remotes,
        [this](const DeviceOrigin& origin, auto done) { listings_.ask(origin, std::move(done)); },
        [this](const DevicePtr& device, const std::string& option, auto done) {
          probes_.ask({device, option, {}, !options_.interactive}, std::move(done));
        }};
    const auto done = [deliver = std::move(deliver)](SelectionResult result) {
      deliver(std::move(result.selection), !result.transient);
    };
    return selectDevices(query, std::move(source)).start(loop_, done, [](const std::string& error) {
      return SelectionResult{{.error = "oclsp had an internal error while choosing a device: " + error},
                             true};
    });
  }

  /// Ends the workers of some hosts, and drops all that they have said.
  void forget(const std::function<bool(const std::string& remote)>& stale) {
    const auto asksStale = [&stale](const DeviceQuestion& question) {
      return stale(question.device->address.remote);
    };
    std::erase_if(pools_, [&stale](const auto& pool) { return stale(pool.first.remote); });
    std::erase_if(knownMacros_, [&asksStale](const auto& known) { return asksStale(known.first); });
    listings_.forget([&stale](const DeviceOrigin& origin) { return stale(origin.remote); });
    probes_.forget(asksStale);
    macros_.forget(asksStale);
    selections_.forget([](const DeviceQuery&) { return true; });
  }

  EventLoop& loop_;
  WorkerOptions options_;
  CompilerSettings settings_;
  std::map<DeviceAddress, Pool> pools_;
  /// Each lives as long as its listing is kept.
  std::map<DeviceOrigin, std::weak_ptr<DeviceDiscovery>> discoveries_;
  std::map<DeviceQuestion, MacroValues> knownMacros_;
  Listings listings_;
  Probes probes_;
  Macros macros_;
  Selections selections_;
};

}  // namespace

std::shared_ptr<Compiler> startWorkers(EventLoop& loop, WorkerOptions options) {
  return std::make_shared<WorkerCompiler>(loop, options);
}

}  // namespace oclsp
