// oclsp-driver: loads one OpenCL driver and builds what the server sends. driver/wire has the conversation.
#include <csignal>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include <dlfcn.h>
#include <unistd.h>

#include "base/installation.hpp"
#include "base/os/confinement.hpp"
#include "base/packet.hpp"
#include "driver/wire/messages.hpp"
#include "driver/worker/compiler.hpp"
#include "driver/worker/loaded_driver.hpp"
#include "driver/worker/private_folder.hpp"
#include "driver/worker/registrations.hpp"
#include "driver/worker/supervisor.hpp"

namespace oclsp {
namespace {

template <typename Expected>
std::optional<Expected> receive(ParentChannel& channel) {
  auto packet = channel.receive();
  auto message = packet ? wire::decode(std::move(*packet)) : std::nullopt;
  if (!message || !std::holds_alternative<Expected>(*message)) return std::nullopt;
  return std::get<Expected>(std::move(*message));
}

/// Returns when the server has gone or makes no sense.
void serve(ParentChannel& channel, const PrivateFolder& folder, const Supervisor& supervisor) {
  const auto answer = [&](const wire::Message& message) {
    supervisor.endWork();
    channel.sendEncoded(wire::encode(message));
  };

  const auto load = receive<wire::LoadDriver>(channel);
  if (!load) return;
  supervisor.beginWork(load->timeout);
  folder.prepareFor(load->library);
  const std::string unconfined =
      load->confine ? confineProcess({folder.path()}) : R"(your settings say "confine": false)";
  if (load->likeHostProgram) dlopen("libstdc++.so.6", RTLD_NOW | RTLD_GLOBAL);
  const LoadedDriver driver(load->library);
  wire::DriverLoaded description = driver.describe(load->withProperties);
  description.unconfined = unconfined;
  answer(description);

  const auto open = receive<wire::OpenDevice>(channel);
  if (!open) return;
  supervisor.beginWork(open->timeout);
  Compiler compiler(folder, unconfined.empty());
  answer(wire::DeviceOpened{compiler.open(driver, *open)});

  while (const auto build = receive<wire::Build>(channel)) {
    supervisor.beginWork(build->request.timeout);
    wire::Built built = compiler.build(build->request, [&](StepResult result) {
      channel.sendEncoded(wire::encode(wire::Compiled{std::move(result)}));
    });
    built.worn = built.worn || supervisor.memoryIsHalfUsed();
    answer(std::move(built));
    supervisor.beginWork(open->timeout);
    compiler.releasePrograms();
    folder.clearCache();
    supervisor.endWork();
  }
}

int run() {
  std::signal(SIGPIPE, SIG_IGN);
  ParentChannel channel;
  Supervisor supervisor;
  const PrivateFolder folder;
  channel.sendEncoded(wire::encode(wire::Hello{
      .version = std::string(version()), .drivers = registeredDrivers(), .problem = folder.problem()}));
  if (!folder.problem().empty()) return 1;

  const auto death =
      supervisor.run(channel.inputDescriptor(), folder, [&] { serve(channel, folder, supervisor); });
  if (death) channel.sendEncoded(wire::encode(*death));
  return 0;
}

}  // namespace
}  // namespace oclsp

int main(int count, char** arguments) {
  const std::string_view option = count > 1 ? arguments[1] : "";
  if (option == "--version") {
    std::printf("oclsp-driver %s\n", std::string(oclsp::version()).c_str());
    return 0;
  }
  if (count == 1 && isatty(STDIN_FILENO) == 0) return oclsp::run();
  std::fputs(
      "oclsp-driver builds kernels for oclsp, which starts it and talks to it through pipes.\n"
      "It takes no arguments but --version. Over ssh it must not be given a terminal: use ssh -T.\n",
      option == "--help" ? stdout : stderr);
  return option == "--help" ? 0 : 2;
}
