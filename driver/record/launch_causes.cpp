// Launches: their sizes, and what else keeps a kernel from starting.
#include <array>
#include <atomic>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/limits.hpp"
#include "base/serialize.hpp"
#include "driver/record/causes.hpp"
#include "driver/record/journal_writer.hpp"
#include "driver/record/queries.hpp"

namespace oclsp::layer {
namespace {

using WorkSize = std::span<const size_t>;

constexpr size_t taskSize = 1;
std::atomic<bool> anyLaunch = false;

std::string spelled(WorkSize size) {
  return fmt::format("{}", fmt::join(size, " x "));
}

/// A size that has come from a negative number, from two ints, or from memory that was never set.
bool isAbsurd(size_t size) {
  return size > UINT32_MAX;
}

class WorkSizeCheck {
 public:
  WorkSizeCheck(cl_kernel kernel, cl_device_id device, WorkSize global, WorkSize local)
      : kernel_(kernel), device_(device), global_(global), local_(local) {}

  /// A clause, or nothing.
  std::string mistake(cl_int status) const {
    std::string found = inValues(status);
    if (found.empty()) found = againstRequired();
    if (found.empty() && !local_.empty()) found = againstLimits();
    // Some programs may have a smaller last work-group, so only the status tells that this is the cause.
    if (found.empty() && !local_.empty() && status == CL_INVALID_WORK_GROUP_SIZE) found = againstGlobal();
    return found;
  }

 private:
  template <typename T>
  T kernelValue(cl_kernel_work_group_info name) const {
    return queryValue<T>(next->clGetKernelWorkGroupInfo, kernel_, device_, name);
  }

  std::string inValues(cl_int status) const {
    for (const auto& [name, size] : {std::pair("global", global_), std::pair("work-group", local_)}) {
      if (std::ranges::any_of(size, isAbsurd)) {
        return fmt::format(
            "the {} size is {}. Pass an array of size_t, not of int, with one positive number "
            "for each dimension",
            name, spelled(size));
      }
    }
    if (std::ranges::count(local_, 0) > 0)
      return fmt::format("the work-group size is {}. Pass NULL to let the driver choose it", spelled(local_));
    if (std::ranges::count(global_, 0) > 0 && status != CL_INVALID_WORK_GROUP_SIZE)
      return fmt::format("the global size is {}, so there is no work-item", spelled(global_));
    return "";
  }

  std::string againstRequired() const {
    const auto required = kernelValue<std::array<size_t, 3>>(CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    std::array<size_t, 3> given{1, 1, 1};
    std::ranges::copy(local_, given.begin());
    if (required[0] == 0 || (given == required && !local_.empty())) return "";
    return fmt::format("the kernel requires work-groups of {} (reqd_work_group_size), but the host {}",
                       spelled(required), local_.empty() ? "gives no size" : "asks for " + spelled(local_));
  }

  std::string againstLimits() const {
    double items = 1;
    for (const size_t size : local_) items *= static_cast<double>(size);
    const auto ofDevice = deviceValue<size_t>(device_, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    const auto ofKernel = kernelValue<size_t>(CL_KERNEL_WORK_GROUP_SIZE);
    const std::string opening = fmt::format("the work-group is too large: it has {} work-items{}", items,
                                            local_.size() > 1 ? fmt::format(" ({})", spelled(local_)) : "");
    if (ofKernel > 0 && ofKernel < ofDevice && items > static_cast<double>(ofKernel)) {
      return fmt::format("{}, and '{}' can run this kernel with at most {} (CL_KERNEL_WORK_GROUP_SIZE)",
                         opening, deviceName(device_), ofKernel);
    }
    if (items > static_cast<double>(ofDevice))
      return fmt::format("{}, and '{}' allows at most {}", opening, deviceName(device_), ofDevice);
    const auto most = queryList<size_t>(next->clGetDeviceInfo, device_, CL_DEVICE_MAX_WORK_ITEM_SIZES);
    for (size_t i = 0; i < std::min(local_.size(), most.size()); ++i) {
      if (local_[i] <= most[i]) continue;
      return fmt::format("the work-group of {} is too large in dimension {}, where '{}' allows at most {}",
                         spelled(local_), i, deviceName(device_), most[i]);
    }
    return "";
  }

  std::string againstGlobal() const {
    std::vector<size_t> rounded(local_.size());
    for (size_t i = 0; i < local_.size(); ++i)
      rounded[i] = (global_[i] + local_[i] - 1) / local_[i] * local_[i];
    if (std::ranges::equal(rounded, global_)) return "";
    return fmt::format(
        "the work-group size {} does not divide the global size {}. Round the global size up to "
        "{} and have the kernel skip the extra work-items, or pass NULL as the work-group size",
        spelled(local_), spelled(global_), spelled(rounded));
  }

  cl_kernel kernel_;
  cl_device_id device_;
  WorkSize global_;
  WorkSize local_;
};

std::string tooMuchLocalMemory(cl_kernel kernel, cl_device_id device) {
  auto needed =
      queryValue<cl_ulong>(next->clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE);
  // Not every driver counts the arguments in.
  cl_ulong inArguments = 0;
  for (const auto& [index, set] : objects::factsOf(handleOf(kernel)).arguments)
    inArguments += set.argument.value == ArgumentValue::Missing ? set.argument.size : 0;
  needed = std::max(needed, inArguments);
  const auto most = deviceValue<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE);
  // PoCL 5.0 may say that a device has none.
  if (needed <= most || most == 0) return "";
  return fmt::format("a work-group needs {} bytes of local memory, and '{}' has {}", needed,
                     deviceName(device), most);
}

Cause cannotStart(cl_kernel kernel, const std::string& mistake) {
  Cause cause{faultAbout(kernel, FaultTopic::WorkSize)};
  cause.fault.cause = fmt::format("'{}' cannot start, because {}", cause.fault.kernel, mistake);
  return cause;
}

/// A host may try one size of work-group after another for the same work.
std::string launchGoal(cl_kernel kernel, WorkSize global) {
  return fmt::format("launch {} {}", fmt::ptr(kernel), spelled(global));
}

}  // namespace

Cause whyNotLaunched(cl_int status, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t*, const size_t* global, const size_t* local) {
  if (status == CL_INVALID_KERNEL_ARGS || status == CL_INVALID_MEM_OBJECT || status == CL_INVALID_ARG_VALUE) {
    if (Cause cause = unsetArguments(kernel); cause.isKnown()) return cause;
    if (Cause cause = releasedArgument(kernel); cause.isKnown()) return cause;
  }
  cl_device_id device = deviceOf(queue);
  std::string mistake;
  if (status == CL_INVALID_PROGRAM_EXECUTABLE) {
    mistake = fmt::format("its program was not built for the queue's device, '{}'", deviceName(device));
  } else if (dimensions < 1 || dimensions > 3) {
    mistake = fmt::format("work_dim is {}, but it counts the dimensions, and must be 1, 2 or 3", dimensions);
  } else if (global == nullptr) {
    mistake = "the global size is NULL. It comes after the offset";
  } else {
    const WorkSize group = local != nullptr ? WorkSize(local, dimensions) : WorkSize();
    mistake = WorkSizeCheck(kernel, device, {global, dimensions}, group).mistake(status);
    if (mistake.empty()) mistake = tooMuchLocalMemory(kernel, device);
  }
  if (mistake.empty()) return {};
  Cause cause = cannotStart(kernel, mistake);
  if (global != nullptr && dimensions <= 3) cause.goal = launchGoal(kernel, {global, dimensions});
  return cause;
}

Cause whyNoTask(cl_int status, cl_command_queue queue, cl_kernel kernel) {
  return whyNotLaunched(status, queue, kernel, 1, nullptr, &taskSize, &taskSize);
}

Cause suspectLaunch(cl_command_queue queue, cl_kernel kernel) {
  if (Cause cause = releasedArgument(kernel); cause.isKnown()) return cause;
  // PoCL 3.1 takes such a launch, and then aborts.
  const std::string mistake = tooMuchLocalMemory(kernel, deviceOf(queue));
  return mistake.empty() ? Cause() : cannotStart(kernel, mistake);
}

void afterLaunch(cl_int, cl_command_queue, cl_kernel kernel, cl_uint dimensions, const size_t*,
                 const size_t* global, const size_t* local) {
  static const bool isOclgrind = injected::environmentVariable(journal::sanitizeVariable).has_value();
  anyLaunch = true;
  faults::recover(deviceGoal);
  if (global != nullptr) faults::recover(launchGoal(kernel, {global, dimensions}));
  const CallFault about = faultAbout(kernel, FaultTopic::Other);
  KernelLaunch launch{.kernel = about.kernel};
  cl_program program = nullptr;
  if (isOclgrind) {
    const ObjectFacts facts = objects::factsOf(handleOf(kernel));
    program = facts.program;
    if (global != nullptr) launch.globalSize = spelled({global, dimensions});
    if (local != nullptr) launch.localSize = spelled({local, dimensions});
    for (const auto& [index, set] : facts.arguments) {
      GivenArgument& argument = launch.arguments.emplace_back(described(kernel, set.argument));
      if (objects::isAlive(set.buffer)) argument.bufferBytes = bytesOf(set.buffer);
      if (argument.value == ArgumentValue::NoObject) argument.value = ArgumentValue::Bytes;
    }
  }
  const size_t source = objects::factsOf(handleOf(program)).sourceHash;
  if (!faults::isNew(fmt::format("launch {} {}", launch.kernel, source), serialize(launch),
                     limits::launchesPerKernel))
    return;
  launch.site = callSite(false);
  note(journal::launch, program, [&](Event& event) { event.addText(serialize(launch)); });
}

void afterTask(cl_int status, cl_command_queue queue, cl_kernel kernel) {
  afterLaunch(status, queue, kernel, 1, nullptr, &taskSize, &taskSize);
}

bool hasLaunchedKernel() {
  return anyLaunch;
}

}  // namespace oclsp::layer
