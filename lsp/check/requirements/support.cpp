#include "lsp/check/requirements/support.hpp"

#include <algorithm>
#include <vector>

#include "base/collect.hpp"
#include "base/strings.hpp"

namespace oclsp {

std::optional<int> requestedVersion(const Unit& unit) {
  std::optional<int> version;
  for (const DriverOption& option : unit.options) {
    if (!option.text.starts_with("-cl-std=")) continue;
    if (contains(option.text, "++")) {
      version = option.text.ends_with("2021") ? 300 : 200;
    } else if (const int named = versionIn(option.text); named != 0) {
      version = named;
    }
  }
  return version;
}

// The standard says the highest 1.x, but PoCL 3.1 and 7.1 and NVIDIA 580 take 3.0.
int defaultVersion(const Device& device) {
  const bool takesVersion3 =
      device.platform == "Portable Computing Language" || device.platform.starts_with("NVIDIA");
  if (takesVersion3 && claimsVersion(device, 300)) return 300;
  return std::min(120, device.languageVersions().back());
}

bool claimsVersion(const Device& device, int version) {
  return std::ranges::binary_search(device.languageVersions(), version);
}

std::string claimedVersions(const Device& device) {
  const std::vector<int> versions = device.languageVersions();
  return join(collect(versions, versionName), ", ");
}

std::string versionOption(int version) {
  return "-cl-std=CL" + versionName(version);
}

builtins::Requirement needsCapability(std::string_view extensionOrFeature) {
  return {{{.capabilities = {extensionOrFeature}}}};
}

builtins::Requirement needsVersion2Or(std::string_view feature) {
  return {{{.firstVersion = 200, .lastVersion = 200}, {.firstVersion = 300, .capabilities = {feature}}}};
}

const builtins::Requirement::Alternative* metAlternative(const builtins::Requirement& requirement,
                                                         const Device& device, int version) {
  static const builtins::Requirement::Alternative nothing;
  if (requirement.alternatives.empty()) return &nothing;
  const auto supported = [&device](std::string_view name) { return device.supports(name); };
  for (const auto& alternative : requirement.alternatives) {
    if (alternative.allows(version) && std::ranges::all_of(alternative.capabilities, supported)) {
      return &alternative;
    }
  }
  return nullptr;
}

std::optional<int> versionMeeting(const builtins::Requirement& requirement, const Device& device,
                                  int current) {
  if (metAlternative(requirement, device, current) != nullptr) return current;
  // Later versions come first, in rising order, and then earlier ones in falling order.
  std::vector<int> versions = device.languageVersions();
  const auto earlier =
      std::rotate(versions.begin(), std::ranges::upper_bound(versions, current), versions.end());
  std::reverse(earlier, versions.end());
  for (const int version : versions) {
    const bool hasOption = version > 100;
    const auto* met = hasOption ? metAlternative(requirement, device, version) : nullptr;
    if (met == nullptr) continue;
    // Many devices that have an extension take 3.0 and refuse 2.0.
    const bool isExtension = !met->capabilities.empty() && met->capabilities.front().starts_with("cl_");
    return version == 200 && isExtension && met->allows(300) && claimsVersion(device, 300) ? 300 : version;
  }
  return std::nullopt;
}

}  // namespace oclsp
