#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/private_folder.hpp"
#include "driver/wire/messages.hpp"
#include "driver/worker/loaded_driver.hpp"
#include "driver/worker/opencl.hpp"

namespace oclsp {

/// Builds on one device, in a context that lasts as long as the process.
class DeviceCompiler {
 public:
  DeviceCompiler(const PrivateFolder& folder, bool confined) : folder_(folder), confined_(confined) {}

  /// Returns why it cannot, as a clause, or nothing.
  std::string open(const LoadedDriver& driver, const wire::OpenDevice& request);

  /// Hands over the result of each compile at once, since the driver may crash in the next step.
  wire::BuildEnded build(const BuildRequest& request, const std::function<void(StepResult)>& compiled);
  /// This is not a part of `build`, so that the answer does not have to wait for it.
  void releasePrograms();

 private:
  /// These throw a `Refusal`.
  opencl::ProgramHandle create(std::string_view source) const;
  StepResult compile(const UnitSource& unit);
  Finished buildWhole(const BuildRequest& request);
  Finished link(const BuildRequest& request);
  StepResult resultOf(cl_int status, cl_program program);

  bool mayRunOnHost() const;
  CodeListing codeOf(cl_program program, const BuildRequest& request) const;
  /// Why no kernel may be created from a program of the `units_`, as a clause. Empty if they may.
  std::string reasonNotToLoad(bool trusted) const;
  std::vector<KernelFacts> kernelsOf(cl_program program, const std::string& reasonNotToLoad) const;

  const PrivateFolder& folder_;
  bool confined_;
  cl_device_id device_ = nullptr;
  cl_context context_ = nullptr;
  /// Of OpenCL, as 120: the lower of the platform's and the device's.
  int version_ = 0;
  bool needsReplacing_ = false;
  std::map<std::string, opencl::ProgramHandle> headers_;
  /// The compiled units of the current build, and its other programs.
  std::vector<opencl::ProgramHandle> units_;
  std::vector<opencl::ProgramHandle> programs_;
};

}  // namespace oclsp
