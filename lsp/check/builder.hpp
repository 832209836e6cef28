#pragma once

#include <functional>
#include <span>
#include <vector>

#include "base/task.hpp"
#include "driver/client/devices.hpp"
#include "lsp/check/verdict.hpp"
#include "lsp/project/project.hpp"

namespace oclsp {

/// Runs the builds of one program on one device. The steps of a check each take a copy.
struct Builder {
  EventLoop* loop = nullptr;
  Project* project = nullptr;
  Devices* devices = nullptr;
  ProgramPtr program;
  DevicePtr device;
  Urgency urgency = Urgency::Background;
  /// Counts the builds that are started, if set.
  size_t* builds = nullptr;

  Builder with(Urgency other) const;
  /// The call that compiles one unit on this device.
  BuildKind compileKind() const;

  /// With the program's link options and time limit.
  BuildRequest requestFor(BuildKind kind, std::span<const AssemblyPtr> units) const;
  Callback<BuildOutcome> run(const BuildRequest& request) const;
  Callback<std::vector<DevicePtr>> allDevices() const;
  /// Lets the loop do what else is waiting.
  Callback<bool> yield() const;

  /// Says which device and variant the diagnostics are from.
  void sign(std::vector<Diagnostic>& diagnostics) const;
};

/// The options as one string for the driver.
std::string joinOptions(std::span<const DriverOption> options);

/// A source that every working compiler accepts.
UnitSource emptyKernel(std::string options);

/// The last step of a build that finished, or null.
const StepResult* lastStep(const BuildOutcome& outcome);

}  // namespace oclsp
