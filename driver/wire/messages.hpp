// What the server and `oclsp-driver` say to each other.
//
//   worker                          server
//   Hello                     ->
//                             <-    LoadDriver, once
//   DriverLoaded              ->
//                             <-    OpenDevice, once
//   DeviceOpened              ->
//                             <-    StartBuild, any number of times
//   UnitCompiled, for each    ->
//   BuildEnded                ->
//
// `Died` may come at any time, and nothing follows it.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/fields.hpp"
#include "base/packet.hpp"
#include "driver/build.hpp"
#include "driver/device/device.hpp"

namespace oclsp::wire {

/// Rises with each change to these messages.
constexpr unsigned revision = 5;

struct RegisteredDriver {
  /// The .icd file, or the variable that names the library.
  std::string place;
  /// Empty, without a `problem`, for the OpenCL library itself, which may be a driver and no loader. It is
  /// tried only if no other has a device.
  std::string library;
  /// Why there is no library.
  std::string problem;
  OCLSP_SERIALIZED(place, library, problem)
};

/// Any two versions can read each other's `revision` and `version`, and so can tell that they differ.
struct Hello {
  unsigned revision = wire::revision;
  std::string version;
  std::vector<RegisteredDriver> drivers;
  /// Why this worker cannot work at all.
  std::string problem;
  /// How to install these on the worker's system. The first is empty if the loader is there.
  std::string loaderAdvice;
  std::string driverAdvice;
  OCLSP_SERIALIZED(revision, version, drivers, problem, loaderAdvice, driverAdvice)
};

struct LoadDriver {
  std::string library;
  bool withProperties = false;
  std::chrono::milliseconds timeout{};
  bool confine = true;
  /// Load the system's C++ library first, as a host program in C++ or Python does.
  bool likeHostProgram = false;
  /// Load this offline compiler and no driver. Then an empty `library` is looked for.
  std::optional<OfflineVendor> offline;
  OCLSP_SERIALIZED(library, withProperties, timeout, confine, likeHostProgram, offline)
};

struct ListedDevice {
  std::string name;
  std::vector<Property> properties;
  OCLSP_SERIALIZED(name, properties)
};

struct ListedPlatform {
  std::string name;
  std::vector<ListedDevice> devices;
  OCLSP_SERIALIZED(name, devices)
};

struct DriverLoaded {
  std::vector<ListedPlatform> platforms;
  std::string problem;
  /// The real path of the library, which shows when one driver is registered under two names. May be empty.
  std::string file;
  /// The devices came from the OpenCL library itself, which is a driver and no loader.
  bool withoutLoader = false;
  /// Why the worker is not confined, as a clause. Empty if it is.
  std::string unconfined;
  /// As in `Device`.
  std::string fingerprint;
  OCLSP_SERIALIZED(platforms, problem, file, withoutLoader, unconfined, fingerprint)
};

struct OpenDevice {
  unsigned platform = 0;
  unsigned device = 0;
  /// Guards against devices having come or gone since they were listed.
  std::string name;
  /// Compile something small, since a compiler's first run is its slowest.
  bool warmUp = false;
  std::chrono::milliseconds timeout{};
  OCLSP_SERIALIZED(platform, device, name, warmUp, timeout)
};

struct DeviceOpened {
  std::string problem;
  OCLSP_SERIALIZED(problem)
};

/// A header without text is the one that this worker last got under that name.
struct StartBuild {
  BuildRequest request;
  OCLSP_SERIALIZED(request)
};

struct UnitCompiled {
  StepResult result;
  OCLSP_SERIALIZED(result)
};

struct BuildEnded {
  Finished finished;
  std::chrono::microseconds elapsed{};
  /// Why the driver could not take the source at all.
  std::string problem;
  /// The driver has leaked or lost resources, so the worker should be replaced.
  bool needsReplacing = false;
  OCLSP_SERIALIZED(finished, elapsed, problem, needsReplacing)
};

enum class DeathReason {
  Crash,
  Deadline,
  /// Something else ended it, so that trying again may work.
  Outside,
  /// Concluded by the server: the worker did not start, or the connection to it is lost.
  Unreachable,
};

struct Died {
  DeathReason reason = DeathReason::Crash;
  /// A clause such as "was killed by SIGSEGV", or whole sentences if it is unreachable.
  std::string cause;
  std::string lastOutput;
  OCLSP_SERIALIZED(reason, cause, lastOutput)
};

using WorkerMessage = std::variant<Hello, LoadDriver, DriverLoaded, OpenDevice, DeviceOpened, StartBuild,
                                   UnitCompiled, BuildEnded, Died>;

/// The bytes of one packet.
std::string encode(const WorkerMessage& message);
/// Empty if the packet is malformed. A `Hello` of another revision has only its first two fields.
std::optional<WorkerMessage> decode(const Packet& packet);

}  // namespace oclsp::wire
