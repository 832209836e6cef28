// What the server and `oclsp-driver` say to each other.
//
//   worker                      server
//   Hello                 ->
//                         <-    LoadDriver, once
//   DriverLoaded          ->
//                         <-    OpenDevice, once
//   DeviceOpened          ->
//                         <-    Build, any number of times
//   Compiled..., Built    ->
//
// `Died` may come at any time, and nothing follows it.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/packet.hpp"
#include "driver/build.hpp"
#include "driver/device/device.hpp"

namespace oclsp::wire {

/// Rises with each change to these messages.
constexpr unsigned revision = 2;

struct Registration {
  /// The .icd file, or the variable that names the library.
  std::string place;
  /// Empty, without a `problem`, for the OpenCL library itself, which may be a driver and no loader.
  std::string library;
  /// Why there is no library.
  std::string problem;
};

/// Its first two fields never change, so that any two versions can tell that they differ.
struct Hello {
  unsigned revision = wire::revision;
  std::string version;
  std::vector<Registration> drivers;
  /// Why this worker cannot work at all.
  std::string problem;
};

struct LoadDriver {
  std::string library;
  bool withProperties = false;
  std::chrono::milliseconds timeout{};
  bool confine = true;
  /// Load the system's C++ library first, as a host program in C++ or Python does.
  bool likeHostProgram = false;
};

struct ListedDevice {
  std::string name;
  std::vector<Property> properties;
};

struct ListedPlatform {
  std::string name;
  std::vector<ListedDevice> devices;
};

struct DriverLoaded {
  std::vector<ListedPlatform> platforms;
  std::string problem;
  /// The real path of the library, which tells a driver that is registered under two names. May be empty.
  std::string file;
  /// The devices came from the OpenCL library itself, which is a driver and no loader.
  bool withoutLoader = false;
  /// Why the worker is not confined, as a clause. Empty if it is.
  std::string unconfined;
};

struct OpenDevice {
  unsigned platform = 0;
  unsigned device = 0;
  /// Guards against devices having come or gone since they were listed.
  std::string name;
  /// Compile something small, since a compiler's first run is its slowest.
  bool warmUp = false;
  std::chrono::milliseconds timeout{};
};

struct DeviceOpened {
  std::string problem;
};

/// A header without text is the one that this worker last got under that name.
struct Build {
  BuildRequest request;
};

struct Compiled {
  StepResult result;
};

struct Built {
  Finished finished;
  std::chrono::microseconds elapsed{};
  /// Why the driver could not take the source at all.
  std::string problem;
  /// The driver has leaked or lost resources, so the worker should be replaced.
  bool worn = false;
};

struct Died {
  enum class Reason {
    Crash,
    Deadline,
    /// Something else ended it, so that trying again may work.
    Outside,
    /// Concluded by the server: the worker did not start, or the connection to it is lost.
    Unreachable,
  };
  Reason reason = Reason::Crash;
  /// A clause such as "was killed by SIGSEGV", or whole sentences if it is unreachable.
  std::string cause;
  std::string lastOutput;
};

using Message =
    std::variant<Hello, LoadDriver, DriverLoaded, OpenDevice, DeviceOpened, Build, Compiled, Built, Died>;

/// The bytes of one packet.
std::string encode(const Message& message);
/// Empty if the packet is malformed. A `Hello` of another revision has only its first two fields.
std::optional<Message> decode(Packet packet);

}  // namespace oclsp::wire
