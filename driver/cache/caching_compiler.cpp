#include "driver/cache/caching_compiler.hpp"

#include <optional>
#include <thread>
#include <utility>
#include <variant>

#include "base/os/process.hpp"
#include "driver/cache/cache_entry.hpp"
#include "driver/cache/cache_folder.hpp"
#include "driver/cache/cache_key.hpp"
#include "driver/wire/tuning.hpp"

namespace oclsp {
namespace {

/// What was built for a keystroke is seldom asked for again, unless that was the opening of a file. It counts
/// as this old until it is used, so that typing does not push the other entries out.
constexpr std::chrono::days ageOfKeystrokes{7};

/// Runs tasks in order, and finishes them all before it ends.
class TaskThread {
 public:
  ~TaskThread() {
    tasks_.post([this] { tasks_.stop(); });
    thread_.join();
  }

  void post(std::function<void()> task) { tasks_.post(std::move(task)); }

 private:
  EventLoop tasks_;
  std::thread thread_{[this] { tasks_.run(); }};
};

class CachingCompiler final : public Compiler, public std::enable_shared_from_this<CachingCompiler> {
 public:
  CachingCompiler(EventLoop& loop, std::shared_ptr<Compiler> compiler, CacheFolder folder)
      : loop_(loop), compiler_(std::move(compiler)), folder_(std::move(folder)) {}

  Ticket build(const DevicePtr& device, BuildRequest request, Urgency urgency,
               std::function<void(BuildOutcome)> done) override {
    const auto build = std::make_shared<CachedBuild>(CachedBuild{device, request, urgency, std::move(done)});
    // The reader must not own the build, whose callback and ticket belong to the loop.
    reader_.post([this, device, request = std::move(request), alive = weak_from_this(),
                  wanted = std::weak_ptr(build)] {
      if (wanted.expired()) return;
      loop_.post([this, alive, wanted, found = lookUp(*device, request)] {
        if (const auto waiting = wanted.lock(); waiting && !alive.expired()) proceed(*waiting, found);
      });
    });
    return build;
  }

  void restart() override {
    trustsEntries_ = false;
    compiler_->restart();
  }

  void list(const std::string& remote, std::function<void(const DeviceListing&)> done) override {
    compiler_->list(remote, std::move(done));
  }
  void listOffline(const std::string& remote, OfflineVendor vendor,
                   std::function<void(const DeviceListing&)> done) override {
    compiler_->listOffline(remote, vendor, std::move(done));
  }
  void select(const DeviceQuery& query, std::function<void(const DeviceSelection&)> done) override {
    compiler_->select(query, std::move(done));
  }
  void probeLinker(const DevicePtr& device, std::function<void(const DeviceSelection&)> done) override {
    compiler_->probeLinker(device, std::move(done));
  }
  void macros(const DevicePtr& device, const std::string& options, std::vector<std::string> names,
              std::function<void(const MacroValues&)> done) override {
    compiler_->macros(device, options, std::move(names), std::move(done));
  }
  void configure(const CompilerSettings& settings) override { compiler_->configure(settings); }
  void setJobs(unsigned jobs) override { compiler_->setJobs(jobs); }
  void forgetTimeouts() override { compiler_->forgetTimeouts(); }

 private:
  struct CachedBuild {
    DevicePtr device;
    BuildRequest request;
    Urgency urgency;
    std::function<void(BuildOutcome)> done;
    Ticket building;
  };

  struct CacheLookup {
    std::optional<std::string> key;
    std::optional<BuildOutcome> outcome;
  };

  /// Runs on the reader.
  CacheLookup lookUp(const Device& device, const BuildRequest& request) {
    CacheLookup found{keys_.keyOf(device, request)};
    if (const auto bytes = found.key ? folder_.read(*found.key) : std::nullopt)
      found.outcome = decodeCacheEntry(*found.key, *bytes);
    return found;
  }

  void proceed(CachedBuild& build, const CacheLookup& found) {
    // A build that took longer than this request allows must get its chance to time out.
    if (trustsEntries_ && found.outcome && found.outcome->elapsed <= build.request.timeout) {
      writer_.post([this, key = *found.key] { folder_.markUsed(key); });
      return std::exchange(build.done, nullptr)(*found.outcome);
    }
    auto built = [this, key = found.key, device = build.device, urgency = build.urgency,
                  done = std::move(build.done)](BuildOutcome outcome) {
      if (key) store(*key, *device, urgency, outcome);
      done(std::move(outcome));
    };
    build.building =
        compiler_->build(build.device, std::move(build.request), build.urgency, std::move(built));
  }

  void store(const std::string& key, const Device& device, Urgency urgency, const BuildOutcome& outcome) {
    // A worker that started after an upgrade has another compiler than the one that the key names.
    const auto* finished = std::get_if<Finished>(&outcome.end);
    if (finished == nullptr || finished->fingerprint != device.fingerprint) return;
    const auto age = urgency == Urgency::Keystroke ? ageOfKeystrokes : std::chrono::days(0);
    writer_.post([this, key, outcome, age] {
      if (isRepeatable(outcome)) folder_.write(key, encodeCacheEntry(key, outcome), age);
    });
  }

  EventLoop& loop_;
  std::shared_ptr<Compiler> compiler_;
  const CacheFolder folder_;
  CacheKeys keys_;
  bool trustsEntries_ = true;
  /// Two threads, so that no build waits for a write. They are last, since their tasks use the members above.
  TaskThread reader_;
  TaskThread writer_;
};

}  // namespace

std::shared_ptr<Compiler> withCache(EventLoop& loop, std::shared_ptr<Compiler> compiler) {
  const std::string refusal = environmentVariable(noCacheVariable).value_or("");
  const Path folder = userCacheFolder();
  if ((!refusal.empty() && refusal != "0") || folder.empty()) return compiler;
  return std::make_shared<CachingCompiler>(loop, std::move(compiler),
                                           CacheFolder(folder / "oclsp", tuning::cacheBytes()));
}

}  // namespace oclsp
