#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "base/os/private_folder.hpp"
#include "driver/worker/offline/offline_compiler.hpp"

namespace oclsp {

/// Answers the server's messages with an offline compiler, as `LoadedDriver` and `DeviceCompiler` do with a
/// driver.
class OfflineSession {
 public:
  /// An empty `library` is looked for in the usual places.
  OfflineSession(OfflineVendor vendor, const std::string& library, const PrivateFolder& folder);

  const wire::DriverLoaded& description() const { return description_; }
  /// Returns why it cannot, as a clause, or nothing.
  std::string open(const wire::OpenDevice& request);
  wire::BuildEnded build(const BuildRequest& request, const std::function<void(StepResult)>& compiled);

 private:
  Finished runSteps(const BuildRequest& request, const std::function<void(StepResult)>& compiled);
  CompiledModule compile(UnitSource unit, const BuildRequest& request);
  StepResult checked(StepResult result) const;

  const PrivateFolder& folder_;
  std::unique_ptr<OfflineCompiler> compiler_;
  wire::DriverLoaded description_;
  std::map<std::string, TextPtr> headers_;
};

}  // namespace oclsp
