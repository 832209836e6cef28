// Platforms, devices, contexts, queues and queries.
#include <atomic>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "driver/record/causes.hpp"
#include "driver/record/journal_writer.hpp"
#include "driver/record/queries.hpp"

namespace oclsp::layer {
namespace {

constexpr const char* queueGoal = "queue";

std::atomic<bool> anyContext = false;
/// Spares a successful query the lock, for as long as none has had too little room.
std::atomic<bool> anyAnswerWasCut = false;

std::string answerGoal(cl_uint query) {
  return fmt::format("answer {}", query);
}

std::vector<cl_platform_id> allPlatforms() {
  cl_uint count = 0;
  if (next->clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> platforms(count);
  next->clGetPlatformIDs(count, platforms.data(), nullptr);
  return platforms;
}

std::vector<cl_device_id> devicesOfType(cl_platform_id platform, cl_device_type type) {
  cl_uint count = 0;
  if (next->clGetDeviceIDs(platform, type, 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_device_id> devices(count);
  next->clGetDeviceIDs(platform, type, count, devices.data(), nullptr);
  return devices;
}

std::string platformName(cl_platform_id platform) {
  return queryText(next->clGetPlatformInfo, platform, CL_PLATFORM_NAME);
}

/// Empty for a type that stands for any device.
std::string typeName(cl_device_type type) {
  if (type == CL_DEVICE_TYPE_ALL) return "";
  std::vector<const char*> names;
  if ((type & CL_DEVICE_TYPE_GPU) != 0) names.push_back("GPU");
  if ((type & CL_DEVICE_TYPE_CPU) != 0) names.push_back("CPU");
  if ((type & CL_DEVICE_TYPE_ACCELERATOR) != 0) names.push_back("accelerator");
  if ((type & CL_DEVICE_TYPE_CUSTOM) != 0) names.push_back("custom");
  return fmt::format("{}", fmt::join(names, " or "));
}

Cause noDeviceOfType(cl_platform_id asked, cl_device_type type) {
  std::vector<std::string> there;
  std::string advice;
  for (cl_platform_id platform : allPlatforms()) {
    std::vector<std::string> devices;
    for (cl_device_id device : devicesOfType(platform, CL_DEVICE_TYPE_ALL)) {
      devices.push_back(fmt::format(
          "the {} '{}'", typeName(deviceValue<cl_device_type>(device, CL_DEVICE_TYPE)), deviceName(device)));
    }
    if (!devicesOfType(platform, type).empty()) advice = fmt::format("Ask platform {}", there.size());
    if (!devices.empty() && advice.empty()) advice = "Ask for CL_DEVICE_TYPE_ALL, or install that driver";
    there.push_back(
        fmt::format("platform {}, '{}', with {}", there.size(), platformName(platform),
                    devices.empty() ? "no device" : fmt::format("{}", fmt::join(devices, " and "))));
  }
  const std::string kind = typeName(type);
  Cause cause =
      because(fmt::format("the {} has no {}device. There is {}. {}",
                          objects::isAlive(asked) ? fmt::format("platform '{}'", platformName(asked))
                                                  : "default platform",
                          kind.empty() ? "" : kind + " ", fmt::join(there, "; "),
                          advice.empty() ? "`oclsp doctor` says why" : advice),
              FaultTopic::NoDevice);
  cause.goal = deviceGoal;
  return cause;
}

Cause noRoomFor(const char* things, cl_uint room, const void* list, const cl_uint* count) {
  if (list == nullptr && count == nullptr)
    return because(fmt::format("both the list of {} and the place for their number are NULL", things));
  if (list == nullptr || room > 0) return {};
  return because(fmt::format("a list of {} is given, but num_entries says that it has room for 0", things));
}

/// Unset if the properties name none.
std::optional<cl_platform_id> platformIn(const cl_context_properties* properties) {
  for (; properties != nullptr && *properties != 0; properties += 2) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how OpenCL passes it.
    if (*properties == CL_CONTEXT_PLATFORM) return reinterpret_cast<cl_platform_id>(properties[1]);
  }
  return std::nullopt;
}

Cause badPlatformIn(cl_int status, const cl_context_properties* properties) {
  if (status != CL_INVALID_PLATFORM) return {};
  if (const FaultId lack = faults::lackOf(ObjectKind::Platform)) return {.follows = lack};
  const std::optional<cl_platform_id> platform = platformIn(properties);
  if (!platform) return because("the properties name no platform. Add CL_CONTEXT_PLATFORM to them");
  if (objects::isAlive(*platform)) return {};
  return because("CL_CONTEXT_PLATFORM in the properties is not a platform that clGetPlatformIDs has given");
}

}  // namespace

Cause whyNoPlatforms(cl_int status, cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  if (status == CL_INVALID_VALUE) return noRoomFor("platforms", room, static_cast<void*>(platforms), count);
  return because("no driver gives a platform. `oclsp doctor` says why", FaultTopic::NoDevice);
}

void afterPlatforms(cl_int, cl_uint, cl_platform_id* platforms) {
  if (platforms == nullptr) return;
  for (cl_platform_id platform : allPlatforms()) objects::adopt(handleOf(platform));
}

Cause whyNoDevices(cl_int status, cl_platform_id platform, cl_device_type type, cl_uint room,
                   cl_device_id* devices, cl_uint* count) {
  if (status == CL_DEVICE_NOT_FOUND) return noDeviceOfType(platform, type);
  Cause cause = noRoomFor("devices", room, static_cast<void*>(devices), count);
  // The host has made room for as many as the failed call before has counted.
  if (room == 0 && devices != nullptr) cause.follows = faults::lackOf(ObjectKind::Device);
  cause.goal = deviceGoal;
  return cause;
}

void afterDevices(cl_int, cl_platform_id platform, cl_device_type type, cl_uint, cl_device_id* devices) {
  if (faults::isNew("device", "", 1)) note(journal::device, nullptr);
  if (devices == nullptr) return;
  for (cl_device_id device : devicesOfType(platform, type)) objects::adopt(handleOf(device));
}

Cause whyNoContext(cl_int status, const cl_context_properties* properties, cl_uint count,
                   const cl_device_id* devices) {
  if (count == 0)
    return {.fault = {.cause = "the count of devices is 0"}, .follows = faults::lackOf(ObjectKind::Device)};
  if (Cause cause = badPlatformIn(status, properties); cause.isKnown()) return cause;
  const auto platformOf = [](cl_device_id device) {
    return deviceValue<cl_platform_id>(device, CL_DEVICE_PLATFORM);
  };
  cl_platform_id platform = platformIn(properties).value_or(platformOf(devices[0]));
  for (cl_uint i = 0; i < count && objects::isAlive(platform); ++i) {
    if (platformOf(devices[i]) == platform) continue;
    return because(fmt::format("the device '{}' is not of the platform '{}', and a context can have only one",
                               deviceName(devices[i]), platformName(platform)));
  }
  return {};
}

Cause whyNoContextOfType(cl_int status, const cl_context_properties* properties, cl_device_type type) {
  if (status != CL_DEVICE_NOT_FOUND) return badPlatformIn(status, properties);
  return noDeviceOfType(platformIn(properties).value_or(nullptr), type);
}

bool hasMadeContext() {
  return anyContext;
}

void afterContext(cl_context context) {
  anyContext = true;
  for (cl_device_id device : devicesOf(context)) objects::adopt(handleOf(device));
  if (faults::isNew("device", "", 1)) note(journal::device, nullptr);
  faults::recover(deviceGoal);
  // From here on, a bad handle of these kinds is a mistake of its own.
  for (const ObjectKind kind : {ObjectKind::Platform, ObjectKind::Device}) faults::setLackOf(kind, 0);
}

Cause deviceOutside(cl_context context, cl_device_id device) {
  const std::vector<cl_device_id> devices = devicesOf(context);
  if (devices.empty() || std::ranges::count(devices, device) > 0) return {};
  return because(fmt::format("the device '{}' is not in the context, which was made for '{}'",
                             deviceName(device), deviceName(devices.front())));
}

Cause whyNoQueue(cl_int status, cl_context context, cl_device_id device, cl_command_queue_properties wanted) {
  if (status == CL_INVALID_DEVICE) return deviceOutside(context, device);
  const auto lacking =
      wanted & ~deviceValue<cl_command_queue_properties>(device, CL_DEVICE_QUEUE_ON_HOST_PROPERTIES);
  Cause cause{.goal = queueGoal};
  if ((lacking & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    cause.fault.cause = fmt::format("'{}' has no out-of-order queues", deviceName(device));
  } else if (lacking != 0) {
    cause.fault.cause = fmt::format("'{}' does not know the properties {:#x}", deviceName(device), lacking);
  }
  return cause;
}

Cause whyNoQueueWithProperties(cl_int status, cl_context context, cl_device_id device,
                               const cl_queue_properties* properties) {
  if (properties != nullptr && *properties != 0 && *properties <= CL_QUEUE_ON_DEVICE_DEFAULT) {
    return because(
        "the list of properties begins with a flag. It takes pairs, as in "
        "{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0}");
  }
  const bool hasFlags = properties != nullptr && *properties == CL_QUEUE_PROPERTIES;
  return whyNoQueue(status, context, device, hasFlags ? properties[1] : 0);
}

void afterQueue(cl_command_queue) {
  faults::recover(queueGoal);
}

Cause whyNoTimes(cl_int status, cl_event event) {
  auto* queue = queryValue<cl_command_queue>(next->clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
  if (status != CL_PROFILING_INFO_NOT_AVAILABLE || !objects::isAlive(queue)) return {};
  const auto properties =
      queryValue<cl_command_queue_properties>(next->clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
  if ((properties & CL_QUEUE_PROFILING_ENABLE) == 0)
    return because("the event's queue was made without CL_QUEUE_PROFILING_ENABLE");
  return because("the event's command had not finished. Wait for it first, with clWaitForEvents or clFinish");
}

Cause whyNoAnswer(cl_uint query, size_t room, const void* answer, const std::function<cl_int(size_t*)>& ask) {
  size_t needed = 0;
  if (answer == nullptr || ask(&needed) != CL_SUCCESS || needed <= room) return {};
  anyAnswerWasCut = true;
  const bool isLog = query == CL_PROGRAM_BUILD_LOG;
  Cause cause = because(fmt::format(
      "{} takes {} bytes, but the buffer for it is too small, with {}. The buffer was not filled{}",
      isLog ? "the build log" : "the answer", needed, room,
      isLog || needed > sizeof(cl_ulong) ? ". Ask for the size first, with 0 and NULL"
                                         : ". Use a wider type"));
  cause.goal = answerGoal(query);
  return cause;
}

void afterAnswer(cl_uint query, const void* answer) {
  if (answer != nullptr && anyAnswerWasCut) faults::recover(answerGoal(query));
}

}  // namespace oclsp::layer
