#include "driver/client/devices.hpp"

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>
#include <variant>

#include <fmt/core.h>

#include "base/installation.hpp"
#include "base/task.hpp"
#include "driver/client/answers.hpp"
#include "driver/client/pool.hpp"
#include "driver/client/probes.hpp"
#include "driver/client/selection.hpp"
#include "driver/client/survey.hpp"

namespace oclsp {
namespace {

/// A question about a device, which is told from others by its address.
struct DeviceQuestion {
  DevicePtr device;
  std::string options;
  std::vector<std::string> macros;

  bool operator<(const DeviceQuestion& other) const {
    return std::tie(device->address, options, macros) <
           std::tie(other.device->address, other.options, other.macros);
  }
};

std::string unknownRemote(const std::string& remote) {
  return fmt::format(R"(No remote is called "{}". Name it under "remotes" in your own settings.)", remote);
}

template <typename Value>
Task<Value> soon(Value value) {
  co_return value;
}

}  // namespace

struct Devices::State {
  using Listings = Answers<std::string, DeviceListing>;
  using Probes = Answers<DeviceQuestion, ProbeResult>;
  using Macros = Answers<DeviceQuestion, MacroValues>;
  using Selections = Answers<DeviceQuery, DeviceSelection>;

  State(EventLoop& loop, Options options)
      : loop(loop),
        options(options),
        listings(loop, std::bind_front(&State::findListing, this)),
        probes(loop, std::bind_front(&State::findProbe, this)),
        macros(loop, std::bind_front(&State::findMacros, this)),
        selections(loop, std::bind_front(&State::findSelection, this)) {}

  std::optional<Host> hostCalled(const std::string& remote) const {
    if (remote.empty()) return Host{"", {helperProgram("oclsp-driver")}, confine, options.likeHostProgram};
    const auto found = remotes.find(remote);
    return found == remotes.end() ? std::nullopt : std::optional(Host{remote, found->second, confine});
  }

  Ticket build(const DevicePtr& device, Urgency urgency, BuildRequest request,
               std::function<void(BuildOutcome)> done) {
    const DeviceAddress& address = device->address;
    auto pool = pools.find(address);
    if (pool == pools.end()) {
      auto host = hostCalled(address.remote);
      if (!host)
        return soon(BuildOutcome{.end = Unavailable{unknownRemote(address.remote)}})
            .start(loop, std::move(done));
      const auto survey = surveys[address.remote].lock();
      auto [worker, loadTime] = survey ? survey->takeWorker(address.driver) : Survey::LoadedWorker();
      pool = pools.try_emplace(address, loop, options, std::move(*host), device, std::move(worker), loadTime)
                 .first;
    }
    return pool->second.build(std::move(request), urgency, std::move(done));
  }

  Ticket findListing(const std::string& remote, Listings::Deliver deliver) {
    auto done = [deliver = std::move(deliver), remote](DeviceListing listing) {
      const bool lasting = listing.problem.empty() || remote.empty();
      deliver(std::move(listing), lasting);
    };
    auto host = hostCalled(remote);
    if (!host) return soon(DeviceListing{.problem = unknownRemote(remote)}).start(loop, std::move(done));
    auto survey = std::make_shared<Survey>(loop, std::move(*host), std::move(done));
    surveys[remote] = survey;
    return survey;
  }

  Ticket findProbe(const DeviceQuestion& question, Probes::Deliver deliver) {
    const DevicePtr& device = question.device;
    ProbeBuilder builder = std::bind_front(&State::build, this, device, Urgency::Keystroke);
    Task<ProbeResult> probe = question.options.empty()
                                  ? probeDevice(device, std::move(builder))
                                  : probeOption(device, question.options, std::move(builder));
    const auto done = [deliver = std::move(deliver)](ProbeResult result) {
      const bool lasting = !result.transient;
      deliver(std::move(result), lasting);
    };
    return std::move(probe).start(loop, done, [](const std::string& error) {
      return ProbeResult{nullptr, "oclsp had an internal error: " + error, true};
    });
  }

  /// Asks the compiler only about the names that no earlier question had.
  Ticket findMacros(const DeviceQuestion& question, Macros::Deliver deliver) {
    const DeviceQuestion setting{question.device, question.options};
    std::vector<std::string> unknown = question.macros;
    std::erase_if(unknown, [&](const std::string& name) { return knownMacros[setting].contains(name); });
    auto done = [=, this, names = question.macros](const BuildOutcome& outcome) {
      MacroValues& known = knownMacros[setting];
      known.merge(macroAnswers(outcome, unknown));
      MacroValues values;
      for (const std::string& name : names) {
        if (const auto found = known.find(name); found != known.end()) values.insert(*found);
      }
      // A whole answer can be put together again at no cost.
      const bool lasting = values.size() < names.size() && !std::holds_alternative<Unavailable>(outcome.end);
      deliver(std::move(values), lasting);
    };
    if (unknown.empty()) return soon(BuildOutcome()).start(loop, std::move(done));
    return build(question.device, Urgency::Keystroke,
                 macroQuestion(*question.device, question.options, unknown), std::move(done));
  }

  Ticket findSelection(const DeviceQuery& query, Selections::Deliver deliver) {
    DeviceSource source{
        remotes, [this](const std::string& remote, auto done) { listings.ask(remote, std::move(done)); },
        [this](const DevicePtr& device, const std::string& option, auto done) {
          probes.ask({device, option}, std::move(done));
        }};
    const auto done = [deliver = std::move(deliver)](SelectionResult result) {
      deliver(std::move(result.selection), !result.transient);
    };
    return selectDevices(query, std::move(source)).start(loop, done, [](const std::string& error) {
      return SelectionResult{{.error = "oclsp had an internal error while choosing a device: " + error},
                             true};
    });
  }

  /// Ends the workers of some hosts, and drops all that they have said.
  void forget(const std::function<bool(const std::string& remote)>& stale) {
    const auto asksStale = [&stale](const DeviceQuestion& question) {
      return stale(question.device->address.remote);
    };
    std::erase_if(pools, [&stale](const auto& pool) { return stale(pool.first.remote); });
    std::erase_if(knownMacros, [&asksStale](const auto& known) { return asksStale(known.first); });
    listings.forget(stale);
    probes.forget(asksStale);
    macros.forget(asksStale);
    selections.forget([](const DeviceQuery&) { return true; });
  }

  EventLoop& loop;
  Options options;
  Remotes remotes;
  bool confine = true;
  std::map<DeviceAddress, Pool> pools;
  /// Each lives as long as its listing is kept.
  std::map<std::string, std::weak_ptr<Survey>> surveys;
  std::map<DeviceQuestion, MacroValues> knownMacros;
  Listings listings;
  Probes probes;
  Macros macros;
  Selections selections;
};

Devices::Devices(EventLoop& loop, Options options) : state_(std::make_shared<State>(loop, options)) {}

Devices::~Devices() = default;

void Devices::setRemotes(Remotes remotes) {
  if (remotes == state_->remotes) return;
  const Remotes before = std::exchange(state_->remotes, std::move(remotes));
  state_->forget([&](const std::string& remote) {
    const auto host = state_->hostCalled(remote);
    return !remote.empty() && (!host || !before.contains(remote) || before.at(remote) != host->command);
  });
}

void Devices::setJobs(unsigned jobs) {
  if (std::exchange(state_->options.jobs, jobs) == jobs) return;
  for (auto& [address, pool] : state_->pools) pool.setJobs(jobs);
}

void Devices::setConfinement(bool confine) {
  if (std::exchange(state_->confine, confine) != confine) restart();
}

void Devices::list(const std::string& remote, std::function<void(const DeviceListing&)> done) {
  state_->listings.ask(remote, std::move(done));
}

void Devices::select(const DeviceQuery& query, std::function<void(const DeviceSelection&)> done) {
  state_->selections.ask(query, std::move(done));
}

Ticket Devices::build(const DevicePtr& device, BuildRequest request, Urgency urgency,
                      std::function<void(BuildOutcome)> done) {
  return state_->build(device, urgency, std::move(request),
                       [alive = std::weak_ptr(state_), done = std::move(done)](BuildOutcome outcome) {
                         if (!alive.expired()) done(std::move(outcome));
                       });
}

void Devices::macros(const DevicePtr& device, const std::string& options, std::vector<std::string> names,
                     std::function<void(const MacroValues&)> done) {
  std::ranges::sort(names);
  state_->macros.ask({device, options, std::move(names)}, std::move(done));
}

void Devices::forgetTimeouts() {
  for (auto& [address, pool] : state_->pools) pool.forgetTimeouts();
}

void Devices::restart() {
  state_->forget([](const std::string&) { return true; });
}

}  // namespace oclsp
