// Whether a device offers what a part of the language needs, and under which -cl-std.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "driver/device/device.hpp"
#include "lsp/builtins/requirement.hpp"
#include "lsp/preprocess/program.hpp"

namespace oclsp {

/// The version of OpenCL C that the unit's -cl-std asks for, as 120 or 300.
std::optional<int> requestedVersion(const Unit& unit);
/// What the device's compiler is expected to take without -cl-std.
int defaultVersion(const Device& device);
bool claimsVersion(const Device& device, int version);
/// Such as "1.1, 1.2, 3.0".
std::string claimedVersions(const Device& device);
/// Such as "-cl-std=CL2.0".
std::string versionOption(int version);

builtins::Requirement needsCapability(std::string_view extensionOrFeature);
/// For what is a part of OpenCL C 2.0, and became an optional feature in 3.0.
builtins::Requirement needsVersion2Or(std::string_view feature);

/// The alternative that the device meets under `version`, or null. A requirement with no alternatives needs
/// nothing, and gives an empty one.
const builtins::Requirement::Alternative* metAlternative(const builtins::Requirement& requirement,
                                                         const Device& device, int version);
/// `current` if the requirement is met under it, or else the nearest version of the device that would do.
std::optional<int> versionMeeting(const builtins::Requirement& requirement, const Device& device,
                                  int current);

}  // namespace oclsp
