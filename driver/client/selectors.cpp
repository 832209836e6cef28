#include "driver/client/selectors.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <memory>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

/// Simulators, and layers over a graphics driver, which accept less than a vendor's own driver.
bool isStandIn(const Device& device) {
  constexpr std::array platforms{"oclgrind", "rusticl", "clover", "clvk", "openclon12", "emulation"};
  const std::string name = lowercase(device.platform);
  return std::ranges::any_of(platforms, [&name](const char* part) { return contains(name, part); });
}

/// Greater is better.
auto rankOf(const DevicePtr& device) {
  const bool discrete = device->isGpu() && !device->flag("CL_DEVICE_HOST_UNIFIED_MEMORY");
  const uint64_t gpuUnits = device->isGpu() ? device->number("CL_DEVICE_MAX_COMPUTE_UNITS").value_or(0) : 0;
  return std::tuple(device->isGpu(), !isStandIn(*device), device->isCpu(), discrete,
                    versionIn(device->text("CL_DEVICE_VERSION")), gpuUnits);
}

std::vector<DevicePtr> where(std::vector<DevicePtr> devices,
                             const std::function<bool(const Device&)>& wanted) {
  std::erase_if(devices, [&wanted](const DevicePtr& device) { return !wanted(*device); });
  return devices;
}

/// In the order of the listing. Only the matches of the strongest kind count.
std::vector<DevicePtr> matchNames(std::string_view pattern, const std::vector<DevicePtr>& devices) {
  if (pattern == "auto" || pattern == "all") return devices;
  if (pattern == "gpu") return where(devices, &Device::isGpu);
  if (pattern == "cpu") return where(devices, &Device::isCpu);

  const auto in = [pattern](const std::string& name) { return contains(lowercase(name), pattern); };
  const std::array<std::function<bool(const Device&)>, 5> kinds{
      [&](const Device& device) { return in(device.platform) || in(shortPlatformName(device.platform)); },
      [&](const Device& device) { return lowercase(device.name) == pattern; },
      [&](const Device& device) { return in(device.text("CL_PLATFORM_VENDOR")); },
      [&](const Device& device) { return in(device.name) || in(device.text("CL_DEVICE_BOARD_NAME_AMD")); },
      [&](const Device& device) { return in(device.text("CL_DEVICE_VENDOR")) || in(device.label()); },
  };
  for (const auto& kind : kinds) {
    std::vector<DevicePtr> matches = where(devices, kind);
    if (!matches.empty()) return matches;
  }
  return {};
}

/// "pocl#2" is the second device that "pocl" matches.
std::vector<DevicePtr> matchNumbered(std::string_view pattern, const std::vector<DevicePtr>& devices) {
  const size_t mark = pattern.rfind('#');
  if (mark == std::string_view::npos) return {};
  const std::string digits(pattern.substr(mark + 1));
  if (!std::ranges::all_of(digits, isDigit)) return {};
  const std::vector<DevicePtr> matches = matchNames(pattern.substr(0, mark), devices);
  const uint64_t number = std::strtoull(digits.c_str(), nullptr, 10);
  if (number == 0 || number > matches.size()) return {};
  return {matches[number - 1]};
}

std::string patternFor(const DevicePtr& device, const std::vector<DevicePtr>& devices) {
  if (device->isOffline()) return device->name;
  const std::string platform = lowercase(shortPlatformName(device->platform));
  for (const std::string& name : {platform, device->name}) {
    if (!name.empty() && matchDevices(lowercase(name), devices) == std::vector{device}) return name;
  }
  for (const std::string& group : {platform, std::string("all")}) {
    const std::vector<DevicePtr> matches = matchNames(group, devices);
    const auto found = std::ranges::find(matches, device);
    if (found != matches.end()) return fmt::format("{}#{}", group, found - matches.begin() + 1);
  }
  return {};
}

std::string driverProblems(const DeviceListing& listing) {
  std::string text;
  for (const DriverReport& driver : listing.drivers) {
    if (driver.problem.empty()) continue;
    text += fmt::format(" The driver in {} cannot be used: {}.", driver.registration, driver.problem);
  }
  return text;
}

std::string explainNoDevice(const Selector& selector, const DeviceListing& listing) {
  std::string text = fmt::format(
      "No OpenCL device was found{}{}.{}", selector.remote.empty() ? "" : " on " + selector.remote,
      listing.drivers.empty() ? ", because no driver is registered" : "", driverProblems(listing));
  return text + " " + listing.driverAdvice + " `oclsp doctor` says more.";
}

std::string explainNoTarget(std::string_view text, const Selector& selector, const DeviceListing& listing) {
  const OfflineVendor vendor = *offlineVendorOf(selector.pattern);
  if (listing.devices.empty()) {
    return fmt::format("There is no compiler for \"{}\". {}", printable(text),
                       explainMissingCompiler(selector.remote, vendor, listing));
  }
  const std::vector<DevicePtr> longer =
      where(listing.devices, [&](const Device& device) { return device.name.starts_with(selector.pattern); });
  if (!longer.empty() && longer.size() < listing.devices.size()) {
    return fmt::format(
        "{} has no target \"{}\". `oclsp devices --offline` names the products of each. The choices are, of "
        "those that begin so: {}.",
        offlineCompilerName(vendor), printable(text), join(collect(longer, &Device::selector), ", "));
  }
  return fmt::format(
      "{} has no target \"{}\", though a later version than {} may. `oclsp devices --offline` names the "
      "products of each. The choices are: {}.",
      offlineCompilerName(vendor), printable(text), listing.devices.front()->text("CL_DRIVER_VERSION"),
      join(collect(listing.devices, &Device::selector), ", "));
}

/// Such as "nvidia@sm_90" or "gfx1030".
bool seemsToMeanTarget(std::string_view pattern) {
  return pattern.starts_with("gfx") || (contains(pattern, "@") && !contains(pattern, " "));
}

}  // namespace

Selector parseSelector(std::string_view text, const Remotes& remotes) {
  Selector selector;
  text = trim(text);
  const size_t colon = text.find(':');
  if (colon != std::string_view::npos && remotes.contains(std::string(text.substr(0, colon)))) {
    selector.remote = text.substr(0, colon);
    text = trim(text.substr(colon + 1));
  }
  selector.pattern = text.empty() ? "auto" : lowercase(text);
  return selector;
}

std::vector<DevicePtr> matchDevices(std::string_view pattern, const std::vector<DevicePtr>& devices) {
  if (offlineVendorOf(pattern))
    return where(devices, [pattern](const Device& device) { return device.name == pattern; });
  std::vector<DevicePtr> matches = matchNumbered(pattern, devices);
  if (matches.empty()) matches = matchNames(pattern, devices);
  std::ranges::stable_sort(matches, std::greater(), rankOf);
  return matches;
}

std::vector<DevicePtr> withSelectors(std::vector<Device> devices) {
  std::vector<std::shared_ptr<Device>> named;
  named.reserve(devices.size());
  for (Device& device : devices) named.push_back(std::make_shared<Device>(std::move(device)));
  std::vector<DevicePtr> all(named.begin(), named.end());
  for (const auto& device : named) {
    const std::string& remote = device->address.remote;
    device->selector = (remote.empty() ? "" : remote + ":") + patternFor(device, all);
  }
  return all;
}

std::string explainMissingCompiler(const std::string& remote, OfflineVendor vendor,
                                   const DeviceListing& listing) {
  return fmt::format("{} cannot be used{}{}. {}", offlineCompilerName(vendor),
                     remote.empty() ? "" : " on " + remote,
                     listing.drivers.empty() ? "" : ": " + listing.drivers.front().problem,
                     remote.empty() ? offlineCompilerAdvice(vendor) : "Install it there.");
}

std::string explainNoMatch(std::string_view text, const Selector& selector, const DeviceListing& listing,
                           const Remotes& remotes) {
  std::string hint;
  if (selector.remote.empty() && contains(text, ":")) {
    hint = fmt::format("No remote is called \"{}\": name it under \"remotes\" in your own settings. ",
                       printable(text.substr(0, text.find(':'))));
  }
  if (!listing.problem.empty()) return hint + listing.problem;
  if (offlineVendorOf(selector.pattern)) return explainNoTarget(text, selector, listing);
  if (hint.empty() && seemsToMeanTarget(selector.pattern))
    hint =
        "A GPU that is not here is selected as amd@TARGET or intel@TARGET, and `oclsp devices --offline` "
        "lists those. ";
  if (listing.devices.empty()) return hint + explainNoDevice(selector, listing);

  std::vector<std::string> choices;
  choices.reserve(listing.devices.size() + remotes.size());
  for (const DevicePtr& device : listing.devices) {
    choices.push_back(fmt::format("\"{}\" for {}", device->selector, device->label()));
  }
  for (const auto& remote : remotes) {
    if (remote.first != selector.remote) choices.push_back(fmt::format("\"{}:auto\"", remote.first));
  }
  return fmt::format("No device matches \"{}\". {}The choices are: {}.{}", printable(text), hint,
                     join(choices, ", "), driverProblems(listing));
}

}  // namespace oclsp
