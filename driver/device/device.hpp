// What is known about a device, as plain data.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/fields.hpp"
#include "driver/device/offline.hpp"

namespace oclsp {

/// Enumerations are decoded to a string, and bit fields and name lists to several. A name with a version
/// reads "cl_khr_fp64:1.0.0".
using PropertyValue =
    std::variant<bool, uint64_t, std::string, std::vector<uint64_t>, std::vector<std::string>>;

struct Property {
  /// Such as "CL_DEVICE_LOCAL_MEM_SIZE".
  std::string name;
  PropertyValue value;
  /// For people, with units.
  std::string display;
  OCLSP_SERIALIZED(name, value, display)
};

/// How a worker finds the device again.
struct DeviceAddress {
  /// Empty on this machine.
  std::string remote;
  /// The registered driver, as `oclsp-driver` names it, or the library that the user gave for an offline
  /// compiler.
  std::string driver;
  unsigned platform = 0;
  unsigned device = 0;
  /// Set for a target of an offline compiler.
  std::optional<OfflineVendor> offline;

  auto operator<=>(const DeviceAddress&) const = default;
};

/// What the start-up probe found.
struct CompilerTraits {
  /// clCompileProgram, embedded headers and clLinkProgram all work.
  bool compilesSeparately = true;
  /// Rusticl 22.3 drops the warnings of a compile that succeeds.
  bool warnsOnSuccess = true;
};

struct Device {
  DeviceAddress address;
  std::string name;
  std::string platform;
  /// Selects exactly this device.
  std::string selector;
  /// The platform's, then the device's. A query that the device lacks is left out.
  std::vector<Property> properties;
  /// Measured for devices that were selected; the defaults otherwise.
  CompilerTraits traits;
  /// Changes with the compiler's files, its environment and its confinement. Empty if that cannot be ensured.
  std::string fingerprint;

  const Property* find(std::string_view property) const;
  std::optional<uint64_t> number(std::string_view property) const;
  /// Empty if the device lacks the property.
  std::string text(std::string_view property) const;
  /// These three give false, or an empty list, if the device lacks the property.
  bool flag(std::string_view property) const;
  std::span<const uint64_t> numbers(std::string_view property) const;
  std::span<const std::string> names(std::string_view property) const;
  /// An extension such as "cl_khr_fp16", or a feature such as "__opencl_c_images".
  bool supports(std::string_view extensionOrFeature) const;
  /// The versions of OpenCL C that it claims, as 120 or 300, in rising order.
  std::vector<int> languageVersions() const;
  bool isOffline() const { return address.offline.has_value(); }
  bool isNvidia() const { return platform.starts_with("NVIDIA"); }
  /// Whether a build on it can give code that people can read.
  bool givesCode() const { return isOffline() || isNvidia(); }
  bool isGpu() const;
  bool isCpu() const;
  /// "GPU", "CPU", "accelerator" or "custom".
  std::string type() const;
  /// Short, and enough to tell devices apart: "AMD EPYC (Intel)", or "intel@dg2 (offline: ocloc 22.43)".
  std::string label() const;
};

using DevicePtr = std::shared_ptr<const Device>;

/// Such as "PoCL" for "Portable Computing Language".
std::string shortPlatformName(const std::string& platform);

/// The first version in a text such as "OpenCL C 1.2 PoCL" or "-cl-std=CL1.2", as 120. Zero if there is none.
int versionIn(std::string_view text);
/// "1.2" for 120.
std::string versionName(int version);

/// What the device's compiler predefines. An empty value means that the macro is not defined.
using MacroValues = std::map<std::string, std::optional<std::string>, std::less<>>;

}  // namespace oclsp
