// What `oclsp doctor` finds at each step from the loader to the settings.
#pragma once

#include <string>
#include <vector>

namespace oclsp {

/// In the order in which they depend on each other.
enum class DoctorStep {
  Loader,
  Drivers,
  Platforms,
  Devices,
  EmptyKernel,
  EmbeddedHeaders,
  Link,
  OfflineTargets,
  Settings,
  Libclang,
  HostCode,
  Tools,
  Confinement
};

enum class Health {
  Good,
  /// Something that only some users want is not installed.
  Absent,
  Warning,
  /// Something keeps a device from working. That is a failure only if no other device works.
  Obstacle,
  Failure,
};

struct DoctorFinding {
  DoctorStep step = DoctorStep::Loader;
  Health health = Health::Good;
  std::string text;
  /// What to do, in whole sentences. May be empty.
  std::string advice;
  /// What the user will miss although kernels can be checked, as a clause for the conclusion. May be empty.
  std::string loss;

  std::string withAdvice() const { return advice.empty() ? text : text + ". " + advice; }
};

struct DoctorReport {
  std::vector<DoctorFinding> findings;
  size_t workingDevices = 0;

  bool healthy() const;
  /// A line for each finding in the order of the steps, and a conclusion that names the first failing step.
  std::string render() const;
};

}  // namespace oclsp
