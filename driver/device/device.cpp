#include "driver/device/device.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/strings.hpp"

namespace oclsp {
namespace {

/// Whether a list names `wanted`, with or without a version after a colon.
bool lists(const Device& device, std::string_view property, std::string_view wanted) {
  return std::ranges::any_of(device.names(property), [wanted](std::string_view entry) {
    return entry.substr(0, entry.find(':')) == wanted;
  });
}

/// Devices before OpenCL 3.0 list no features, though they have what the features stand for.
bool impliesFeature(const Device& device, std::string_view feature) {
  constexpr std::array partOfVersion2{"__opencl_c_atomic_order_acq_rel",
                                      "__opencl_c_atomic_order_seq_cst",
                                      "__opencl_c_atomic_scope_all_devices",
                                      "__opencl_c_atomic_scope_device",
                                      "__opencl_c_device_enqueue",
                                      "__opencl_c_generic_address_space",
                                      "__opencl_c_pipes",
                                      "__opencl_c_program_scope_global_variables",
                                      "__opencl_c_work_group_collective_functions"};
  const bool version2 = versionIn(device.text("CL_DEVICE_OPENCL_C_VERSION")) >= 200;
  if (feature == "__opencl_c_images") return device.flag("CL_DEVICE_IMAGE_SUPPORT");
  if (feature == "__opencl_c_read_write_images") return version2 && device.flag("CL_DEVICE_IMAGE_SUPPORT");
  if (feature == "__opencl_c_3d_image_writes") return device.supports("cl_khr_3d_image_writes");
  if (feature == "__opencl_c_fp64") return device.supports("cl_khr_fp64");
  if (feature == "__opencl_c_subgroups") return device.supports("cl_khr_subgroups");
  if (feature == "__opencl_c_int64") {
    return device.text("CL_DEVICE_PROFILE") != "EMBEDDED_PROFILE" || device.supports("cles_khr_int64");
  }
  return version2 && std::ranges::find(partOfVersion2, feature) != partOfVersion2.end();
}

template <typename Value>
const Value* valueOf(const Property* property) {
  return property != nullptr ? std::get_if<Value>(&property->value) : nullptr;
}

}  // namespace

std::string shortPlatformName(const std::string& platform) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> shortNames{{
      {"Portable Computing Language", "PoCL"},
      {"Intel(R) FPGA", "Intel FPGA"},
      {"Intel", "Intel"},
      {"NVIDIA", "NVIDIA"},
      {"AMD", "AMD"},
      {"QUALCOMM", "Qualcomm"},
      {"ARM Platform", "Arm"},
  }};
  for (const auto& [start, shortName] : shortNames) {
    if (platform.starts_with(start)) return std::string(shortName);
  }
  return platform;
}

int versionIn(std::string_view text) {
  for (size_t at = 0; at + 2 < text.size(); ++at) {
    if (isDigit(text[at]) && text[at + 1] == '.' && isDigit(text[at + 2])) {
      return (text[at] - '0') * 100 + (text[at + 2] - '0') * 10;
    }
  }
  return 0;
}

std::string versionName(int version) {
  return std::to_string(version / 100) + "." + std::to_string(version / 10 % 10);
}

const Property* Device::find(std::string_view property) const {
  const auto found = std::ranges::find(properties, property, &Property::name);
  return found == properties.end() ? nullptr : &*found;
}

std::optional<uint64_t> Device::number(std::string_view property) const {
  const auto* value = valueOf<uint64_t>(find(property));
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

std::string Device::text(std::string_view property) const {
  const Property* found = find(property);
  if (found == nullptr) return {};
  const auto* value = valueOf<std::string>(found);
  return value != nullptr ? *value : found->display;
}

bool Device::flag(std::string_view property) const {
  const auto* value = valueOf<bool>(find(property));
  return value != nullptr && *value;
}

std::span<const uint64_t> Device::numbers(std::string_view property) const {
  const auto* value = valueOf<std::vector<uint64_t>>(find(property));
  return value != nullptr ? *value : std::span<const uint64_t>();
}

std::span<const std::string> Device::names(std::string_view property) const {
  const auto* value = valueOf<std::vector<std::string>>(find(property));
  return value != nullptr ? *value : std::span<const std::string>();
}

bool Device::supports(std::string_view extensionOrFeature) const {
  if (!extensionOrFeature.starts_with("__")) return lists(*this, "CL_DEVICE_EXTENSIONS", extensionOrFeature);
  if (names("CL_DEVICE_OPENCL_C_FEATURES").empty()) return impliesFeature(*this, extensionOrFeature);
  return lists(*this, "CL_DEVICE_OPENCL_C_FEATURES", extensionOrFeature);
}

std::vector<int> Device::languageVersions() const {
  std::vector<int> versions;
  for (const std::string& entry : names("CL_DEVICE_OPENCL_C_ALL_VERSIONS")) {
    versions.push_back(versionIn(entry));
  }
  if (versions.empty()) {
    const int highest = std::max(100, versionIn(text("CL_DEVICE_OPENCL_C_VERSION")));
    for (const int version : {100, 110, 120, 200}) {
      if (version <= highest) versions.push_back(version);
    }
    if (highest >= 300) versions.push_back(highest);
  }
  std::ranges::sort(versions);
  versions.erase(std::unique(versions.begin(), versions.end()), versions.end());
  return versions;
}

// Oclgrind claims every type at once. It runs on the CPU, and must not be preferred as a GPU.
bool Device::isGpu() const {
  return lists(*this, "CL_DEVICE_TYPE", "CL_DEVICE_TYPE_GPU") && !isCpu();
}

bool Device::isCpu() const {
  return lists(*this, "CL_DEVICE_TYPE", "CL_DEVICE_TYPE_CPU");
}

std::string Device::type() const {
  if (isCpu()) return "CPU";
  if (isGpu()) return "GPU";
  return lists(*this, "CL_DEVICE_TYPE", "CL_DEVICE_TYPE_ACCELERATOR") ? "accelerator" : "custom";
}

std::string Device::label() const {
  std::string label = name;
  const std::string maker = shortPlatformName(platform);
  if (!contains(lowercase(name), lowercase(maker))) label += " (" + maker + ")";
  if (isOffline()) label += " (offline: " + text("CL_DRIVER_VERSION") + ")";
  if (!address.remote.empty()) label += " on " + address.remote;
  return label;
}

}  // namespace oclsp
