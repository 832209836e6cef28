// Small programs that find out what a device's compiler does.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/task.hpp"
#include "driver/build.hpp"
#include "driver/device/device.hpp"

namespace oclsp {

/// Builds on the device in question.
using ProbeBuilder = std::function<Ticket(BuildRequest, std::function<void(BuildOutcome)>)>;

struct ProbeResult {
  /// With its traits. Null if it cannot build an empty kernel.
  DevicePtr device;
  /// Why not, as sentences.
  std::string problem;
  /// Asking again may give another answer.
  bool transient = false;
};

/// One small build on most devices. Without `withLinker`, a device that claims to link is taken at its word.
Task<ProbeResult> probeDevice(DevicePtr device, bool withLinker, ProbeBuilder builder);

/// Whether a probed device builds an empty kernel with `option`.
Task<ProbeResult> probeOption(DevicePtr device, std::string option, ProbeBuilder builder);

/// A build whose log holds the values of macros.
BuildRequest macroQuestion(const Device& device, const std::string& options,
                           const std::vector<std::string>& names);
MacroValues macroAnswers(const BuildOutcome& outcome, const std::vector<std::string>& names);

}  // namespace oclsp
