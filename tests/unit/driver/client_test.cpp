// Selectors on hardware that the end-to-end tests lack, restarts, and the wire's handling of damaged input.
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "base/packet.hpp"
#include "base/strings.hpp"
#include "driver/client/back_off.hpp"
#include "driver/client/selectors.hpp"
#include "driver/wire/messages.hpp"
#include "tests/unit/catch.hpp"

namespace oclsp {
namespace {

Device deviceOf(std::string platform, std::string name, const std::string& type, bool integrated = false) {
  return {.name = std::move(name),
          .platform = std::move(platform),
          .properties = {{"CL_DEVICE_TYPE", std::vector<std::string>{"CL_DEVICE_TYPE_" + type}},
                         {"CL_DEVICE_HOST_UNIFIED_MEMORY", integrated}}};
}

std::vector<DevicePtr> workstation() {
  return withSelectors({deviceOf("Portable Computing Language", "cpu-AMD EPYC", "CPU"),
                        deviceOf("rusticl", "Radeon RX 6600", "GPU"),
                        deviceOf("Intel(R) OpenCL Graphics", "Intel(R) UHD Graphics", "GPU", true),
                        deviceOf("NVIDIA CUDA", "NVIDIA H100", "GPU"),
                        deviceOf("NVIDIA CUDA", "NVIDIA H100", "GPU"),
                        deviceOf("AMD Accelerated Parallel Processing", "gfx90a:xnack-", "GPU")});
}

std::string best(std::string_view text) {
  const auto matches = matchDevices(parseSelector(text, {}).pattern, workstation());
  return matches.empty() ? "" : matches.front()->name;
}

Packet packetOf(const wire::WorkerMessage& message) {
  PacketReader reader;
  for (const char byte : "banner\n" + wire::encode(message)) reader.feed({&byte, 1});
  return reader.next().value();
}

TEST_CASE("a discrete GPU under its vendor's driver is the best device") {
  CHECK(best("") == "NVIDIA H100");
  CHECK(best("GPU") == "NVIDIA H100");
  CHECK(best("cpu") == "cpu-AMD EPYC");
}

TEST_CASE("a platform's name beats a device's") {
  CHECK(best("amd") == "gfx90a:xnack-");
  CHECK(best("epyc") == "cpu-AMD EPYC");
  CHECK(best("pocl") == "cpu-AMD EPYC");
}

TEST_CASE("a colon names a remote only if there is one") {
  CHECK(best("gfx90a:xnack-") == "gfx90a:xnack-");
  const Selector selector = parseSelector("box:GFX90a:xnack-", {{"box", {"ssh"}}});
  CHECK(selector.remote == "box");
  CHECK(selector.pattern == "gfx90a:xnack-");
}

TEST_CASE("identical devices get selectors of their own") {
  const auto devices = workstation();
  for (const DevicePtr& device : devices) {
    CHECK(matchDevices(lowercase(device->selector), devices) == std::vector{device});
  }
  CHECK(devices[4]->selector == "nvidia#2");
  CHECK(best("nvidia#3").empty());
}

TEST_CASE("any bytes and numbers cross the wire") {
  const std::string log("\xff\0\n", 3);
  const KernelFacts kernel{.name = "k", .localBytes = ~uint64_t{0}, .requiredWorkGroupSize = {1, 2, 3}};
  const auto message = wire::decode(packetOf(wire::BuildEnded{{StepResult{-11, log}, {kernel}}}));
  const Finished& finished = std::get<wire::BuildEnded>(message.value()).finished;
  CHECK(finished.link->status == -11);
  CHECK(finished.link->log == log);
  CHECK(finished.kernels.at(0).localBytes == kernel.localBytes);
  CHECK(finished.kernels.at(0).requiredWorkGroupSize == kernel.requiredWorkGroupSize);
}

TEST_CASE("a damaged message is refused") {
  const Packet whole =
      packetOf(wire::DriverLoaded{{{"platform", {{"device", {{"CL_X", uint64_t{1}, "1"}}}}}}});
  REQUIRE(wire::decode(whole));
  for (size_t kept = 0; kept < whole.message.size(); ++kept)
    CHECK_FALSE(wire::decode({whole.message.substr(0, kept)}));
  CHECK_FALSE(wire::decode({"null", {"99"}}));
  CHECK_FALSE(wire::decode({"null", {"2", "999999999999"}}));
}

TEST_CASE("this version and the first release can read each other's revision and version") {
  const auto theirs = wire::decode({"null", {"0", "1", "0.1.0", "1", "pocl.icd", "libpocl.so.2", "", ""}});
  CHECK(std::get<wire::Hello>(theirs.value()).revision == 1);
  CHECK(std::get<wire::Hello>(theirs.value()).version == "0.1.0");

  Packet ours = packetOf(wire::Hello{.version = "9.9"});
  ours.attachments.resize(3);
  CHECK(ours.attachments == std::vector<std::string>{"0", std::to_string(wire::revision), "9.9"});
}

TEST_CASE("the pause before a worker restarts doubles up to a limit, and a finished build ends it") {
  BackOff restarts(workerRestarts);
  for (const int pause : {0, 0, 50, 100, 200, 400, 800, 1600, 3200})
    CHECK(restarts.failed().count() == pause);
  for (int failure = 0; failure < 100; ++failure) REQUIRE(restarts.failed().count() == 3200);
  restarts.succeeded();
  for (const int pause : {0, 0, 50}) CHECK(restarts.failed().count() == pause);
}

}  // namespace
}  // namespace oclsp
