// oclsp-driver: loads one OpenCL driver or offline compiler, and builds what the server sends. driver/wire
// has the conversation.
#include <chrono>
#include <exception>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "base/os/confinement.hpp"
#include "base/os/console.hpp"
#include "base/os/installation.hpp"
#include "base/os/parent_channel.hpp"
#include "base/os/process.hpp"
#include "base/os/shared_library.hpp"
#include "base/os/supervisor.hpp"
#include "driver/wire/messages.hpp"
#include "driver/wire/tuning.hpp"
#include "driver/worker/device_compiler.hpp"
#include "driver/worker/driver_environment.hpp"
#include "driver/worker/fingerprint.hpp"
#include "driver/worker/loaded_driver.hpp"
#include "driver/worker/offline/offline_session.hpp"
#include "driver/worker/registrations.hpp"

namespace oclsp {
namespace {

template <typename Expected>
std::optional<Expected> receive(ParentChannel& channel) {
  const auto packet = channel.receive();
  auto message = packet ? wire::decode(*packet) : std::nullopt;
  if (!message || !std::holds_alternative<Expected>(*message)) return std::nullopt;
  return std::get<Expected>(std::move(*message));
}

/// The worker's side of the conversation. It ends when the server has gone, or sends anything but the next
/// message.
class Conversation {
 public:
  Conversation(ParentChannel& channel, const PrivateFolder& folder, const Supervisor& supervisor)
      : channel_(channel), folder_(folder), supervisor_(supervisor) {}

  void run() {
    const auto load = receive<wire::LoadDriver>(channel_);
    if (!load) return;
    supervisor_.beginWork(load->timeout);
    variables_ = compilerVariables();
    prepareEnvironment(folder_.path(), load->offline ? "" : load->library);
    unconfined_ = load->confine ? confineProcess({folder_.path()}) : R"(your settings say "confine": false)";
    load->offline ? serveOfflineCompiler(*load) : serveDriver(*load);
  }

 private:
  void serveDriver(const wire::LoadDriver& load) {
    if (load.likeHostProgram) preloadLibrary("libstdc++.so.6");
    const LoadedDriver driver(load.library);
    const auto open = offer(driver.describe(load.withProperties));
    if (!open) return;
    DeviceCompiler compiler(folder_, unconfined_.empty());
    answer(wire::DeviceOpened{compiler.open(driver, *open)});
    while (serveBuild(compiler)) {
      supervisor_.beginWork(open->timeout);
      compiler.releasePrograms();
      clearDriverCache(folder_.path());
      supervisor_.endWork();
    }
  }

  void serveOfflineCompiler(const wire::LoadDriver& load) {
    OfflineSession session(*load.offline, load.library, folder_);
    const auto open = offer(session.description());
    if (!open) return;
    answer(wire::DeviceOpened{session.open(*open)});
    while (serveBuild(session)) {
    }
  }

  /// Tells the devices, and waits for the server to pick one.
  std::optional<wire::OpenDevice> offer(wire::DriverLoaded description) {
    description.unconfined = unconfined_;
    fingerprint_ = compilerFingerprint(Path(description.file), variables_, unconfined_);
    description.fingerprint = fingerprint_;
    answer(description);
    auto open = receive<wire::OpenDevice>(channel_);
    if (open) supervisor_.beginWork(open->timeout);
    return open;
  }

  /// Returns whether there was one.
  template <typename Compiler>
  bool serveBuild(Compiler& compiler) {
    const auto build = receive<wire::StartBuild>(channel_);
    if (!build) return false;
    supervisor_.beginWork(build->request.timeout);
    const auto start = std::chrono::steady_clock::now();
    wire::BuildEnded built = compiler.build(build->request, [this](StepResult result) {
      channel_.send(wire::encode(wire::UnitCompiled{std::move(result)}));
    });
    built.elapsed =
        std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() - start);
    built.needsReplacing = built.needsReplacing || supervisor_.memoryIsHalfUsed();
    built.finished.fingerprint = fingerprint_;
    answer(std::move(built));
    return true;
  }

  void answer(const wire::WorkerMessage& message) {
    supervisor_.endWork();
    channel_.send(wire::encode(message));
  }

  ParentChannel& channel_;
  const PrivateFolder& folder_;
  const Supervisor& supervisor_;
  std::string unconfined_;
  std::map<std::string, std::string> variables_;
  std::string fingerprint_;
};

int run() {
  ignoreBrokenPipes();
  ParentChannel channel;
  Supervisor supervisor(tuning::workerMemoryBytes());
  if (const auto& folder = supervisor.folderOfChild()) {
    const PrivateFolder own(*folder);
    Conversation(channel, own, supervisor).run();
    exitImmediately(0);
  }
  const PrivateFolder folder = makeWorkerFolder();
  channel.send(wire::encode(wire::Hello{.version = std::string(version()),
                                        .drivers = registeredDrivers(),
                                        .problem = folder.problem(),
                                        .loaderAdvice = adviceOnMissingLoader(),
                                        .driverAdvice = adviceOnMissingDriver()}));
  if (!folder.problem().empty()) return 1;

  const auto end =
      supervisor.run(channel, folder.path(), [&] { Conversation(channel, folder, supervisor).run(); });
  if (!end) return 0;
  using enum wire::DeathReason;
  const wire::DeathReason reason = end->crashed ? Crash : end->timedOut ? Deadline : Outside;
  channel.send(wire::encode(wire::Died{reason, end->cause, end->lastOutput}));
  return 0;
}

/// For a person who has started this program.
int explainItself(std::string_view option) try {
  if (option == "--version") {
    print(Stream::Output, "oclsp-driver " + std::string(version()) + "\n");
    return 0;
  }
  print(option == "--help" ? Stream::Output : Stream::Error,
        "oclsp-driver builds kernels for oclsp, which starts it and talks to it through pipes.\n"
        "It takes no arguments but --version. Over ssh it must not be given a terminal: use ssh -T.\n");
  return option == "--help" ? 0 : 2;
} catch (const std::exception& error) {
  complain(error.what());
  return 2;
}

}  // namespace
}  // namespace oclsp

int main(int count, char** arguments) {
  if (count == 1 && !oclsp::isTerminal(oclsp::Stream::Input)) return oclsp::run();
  return oclsp::explainItself(count > 1 ? arguments[1] : "");
}
