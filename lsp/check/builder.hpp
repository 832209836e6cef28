#pragma once

#include <span>
#include <vector>

#include "base/task.hpp"
#include "driver/compiler.hpp"
#include "lsp/check/verdict.hpp"
#include "lsp/diagnostics/merge.hpp"
#include "lsp/workspace/project.hpp"

namespace oclsp {

class Linter;

/// Runs the builds of one program on one device. The steps of a check each take a copy.
struct Builder {
  EventLoop* loop = nullptr;
  Project* project = nullptr;
  Compiler* compiler = nullptr;
  ProgramPtr program;
  DevicePtr device;
  Urgency urgency = Urgency::Background;
  /// Counts the builds that are started, if set.
  size_t* builds = nullptr;
  /// Null where no lints are wanted.
  Linter* linter = nullptr;

  Builder with(Urgency other) const;
  bool lints() const { return linter != nullptr && program->lints.wantsAny(); }
  /// The call that compiles one unit on this device.
  BuildKind compileKind() const {
    return device->traits.compilesSeparately ? BuildKind::Compile : BuildKind::Build;
  }

  /// With the program's link options and time limit.
  BuildRequest requestFor(BuildKind kind, std::span<const PreparedUnitPtr> units) const;
  Callback<BuildOutcome> run(const BuildRequest& request) const;
  /// Those of the same machine, and the offline targets that the program is checked for.
  Callback<std::vector<DevicePtr>> allDevices() const;

  /// Marks the diagnostics as coming from this device and variant.
  void attribute(std::span<Diagnostic> diagnostics) const;
  /// Records that something was checked on this device and variant.
  void addTo(Coverage& coverage) const;
};

/// Does nothing if a device with that address is there already.
void addDevice(std::vector<DevicePtr>& devices, const DevicePtr& device);

/// A source that every working compiler accepts.
UnitSource emptyKernel(std::string options);

/// The last step of a build that finished, or null.
const StepResult* lastStep(const BuildOutcome& outcome);

}  // namespace oclsp
