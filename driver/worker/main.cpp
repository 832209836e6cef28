// oclsp-driver: loads one OpenCL driver and builds what the server sends. driver/wire has the conversation.
#include <exception>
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
#include "driver/worker/loaded_driver.hpp"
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

/// Returns when the server has gone, or sends anything but the next message of the conversation.
void serve(ParentChannel& channel, const PrivateFolder& folder, const Supervisor& supervisor) {
  const auto answer = [&](const wire::WorkerMessage& message) {
    supervisor.endWork();
    channel.send(wire::encode(message));
  };

  const auto load = receive<wire::LoadDriver>(channel);
  if (!load) return;
  supervisor.beginWork(load->timeout);
  prepareEnvironment(folder.path(), load->library);
  const std::string unconfined =
      load->confine ? confineProcess({folder.path()}) : R"(your settings say "confine": false)";
  if (load->likeHostProgram) preloadLibrary("libstdc++.so.6");
  const LoadedDriver driver(load->library);
  wire::DriverLoaded description = driver.describe(load->withProperties);
  description.unconfined = unconfined;
  answer(description);

  const auto open = receive<wire::OpenDevice>(channel);
  if (!open) return;
  supervisor.beginWork(open->timeout);
  DeviceCompiler compiler(folder, unconfined.empty());
  answer(wire::DeviceOpened{compiler.open(driver, *open)});

  while (const auto build = receive<wire::StartBuild>(channel)) {
    supervisor.beginWork(build->request.timeout);
    wire::BuildEnded built = compiler.build(build->request, [&](StepResult result) {
      channel.send(wire::encode(wire::UnitCompiled{std::move(result)}));
    });
    built.needsReplacing = built.needsReplacing || supervisor.memoryIsHalfUsed();
    answer(std::move(built));
    supervisor.beginWork(open->timeout);
    compiler.releasePrograms();
    clearDriverCache(folder.path());
    supervisor.endWork();
  }
}

int run() {
  ignoreBrokenPipes();
  ParentChannel channel;
  Supervisor supervisor(tuning::workerMemoryBytes());
  if (const auto& folder = supervisor.folderOfChild()) {
    serve(channel, PrivateFolder(*folder), supervisor);
    exitImmediately(0);
  }
  const PrivateFolder folder = makeWorkerFolder();
  channel.send(wire::encode(wire::Hello{.version = std::string(version()),
                                        .drivers = registeredDrivers(),
                                        .problem = folder.problem(),
                                        .loaderAdvice = adviceOnMissingLoader(),
                                        .driverAdvice = adviceOnMissingDriver()}));
  if (!folder.problem().empty()) return 1;

  const auto end = supervisor.run(channel, folder.path(), [&] { serve(channel, folder, supervisor); });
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
