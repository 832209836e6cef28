#include "driver/log/status.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "driver/log/line_syntax.hpp"
#include "driver/log/log_entry.hpp"
#include "driver/log/log_text.hpp"

namespace oclsp {
namespace {

struct Status {
  int number;
  std::string_view name;
  std::string_view meaning;
};

/// The statuses that finding a device, building a program or querying a kernel can give.
constexpr auto statuses = std::to_array<Status>({
    {0, "CL_SUCCESS", "the call succeeded"},
    {-1, "CL_DEVICE_NOT_FOUND", "the platform has no such device"},
    {-2, "CL_DEVICE_NOT_AVAILABLE", "the device cannot be used at the moment"},
    {-3, "CL_COMPILER_NOT_AVAILABLE", "the driver has no compiler"},
    {-4, "CL_MEM_OBJECT_ALLOCATION_FAILURE", "the device ran out of memory"},
    {-5, "CL_OUT_OF_RESOURCES", "the device ran out of memory, registers or another resource"},
    {-6, "CL_OUT_OF_HOST_MEMORY", "the driver ran out of memory"},
    {-11, "CL_BUILD_PROGRAM_FAILURE", "the driver could not compile or link the program"},
    {-15, "CL_COMPILE_PROGRAM_FAILURE", "the compiler rejected the source"},
    {-16, "CL_LINKER_NOT_AVAILABLE", "the driver has no linker"},
    {-17, "CL_LINK_PROGRAM_FAILURE",
     "the driver could not link the program, often because a function is undefined or defined twice"},
    {-19, "CL_KERNEL_ARG_INFO_NOT_AVAILABLE", "the driver kept no facts about the kernel's arguments"},
    {-30, "CL_INVALID_VALUE", "the driver refused an argument of the call"},
    {-31, "CL_INVALID_DEVICE_TYPE", "the driver does not know that type of device"},
    {-32, "CL_INVALID_PLATFORM", "the driver no longer accepts the platform"},
    {-33, "CL_INVALID_DEVICE", "the driver no longer accepts the device"},
    {-34, "CL_INVALID_CONTEXT", "the driver no longer accepts the context"},
    {-42, "CL_INVALID_BINARY", "the driver could not load the code that its compiler made"},
    {-43, "CL_INVALID_BUILD_OPTIONS", "the driver refused a build option"},
    {-44, "CL_INVALID_PROGRAM", "the driver does not accept the program object"},
    {-45, "CL_INVALID_PROGRAM_EXECUTABLE", "the build left nothing that the device can run"},
    {-46, "CL_INVALID_KERNEL_NAME", "the program has no kernel of that name"},
    {-47, "CL_INVALID_KERNEL_DEFINITION", "the kernel differs between devices"},
    {-48, "CL_INVALID_KERNEL", "the driver does not accept the kernel object"},
    {-49, "CL_INVALID_ARG_INDEX", "the kernel has no such argument"},
    {-54, "CL_INVALID_WORK_GROUP_SIZE", "the device cannot run work-groups of that size"},
    {-59, "CL_INVALID_OPERATION", "the driver cannot do this with the program as it is"},
    {-64, "CL_INVALID_PROPERTY", "the driver refused a property of the context"},
    {-66, "CL_INVALID_COMPILER_OPTIONS", "the driver refused a compiler option"},
    {-67, "CL_INVALID_LINKER_OPTIONS", "the driver refused a linker option"},
    {-1001, "CL_PLATFORM_NOT_FOUND_KHR", "no OpenCL driver could be loaded"},
});

constexpr std::array invalidOptionStatuses{-43, -66, -67};

/// In lower case. These come with the same status as an error in the source.
constexpr auto refusals = std::to_array<std::string_view>({
    // PoCL and Intel.
    "*invalid build option*",
    "*unrecognized build option*",
    "*build option -cl-std specified*",
    // NVIDIA.
    "*error in processing command line*",
    // Rusticl 22.3 prints the reason on standard error only.
    "*couldn't create clang invocation*",
    // Clang, as Oclgrind and others pass it on.
    "*unknown argument*",
    "*unsupported option*",
    "*unsupported argument*",
    "*invalid argument '-*",
    "*invalid value '*' in '-*",
    "*invalid integral value*",
    "*argument to '-*' is missing*",
    // Oclgrind 21.10 with -cl-std=CL3.0.
    "*options * and * are set to different values*",
    "*feature * requires support of * feature*",
    // Others.
    "*invalid option*",
    "*invalid compiler option*",
    "*unrecognized option*",
    "*unknown option*",
    "*not support*opencl*version*",
    "*opencl*version*not support*",
});

const Status* statusNumbered(int number) {
  const auto* found = std::ranges::find(statuses, number, &Status::number);
  return found == statuses.end() ? nullptr : found;
}

}  // namespace

std::string statusName(int status) {
  const Status* known = statusNumbered(status);
  return known != nullptr ? std::string(known->name) : fmt::format("status {}", status);
}

std::string_view statusMeaning(int status) {
  const Status* known = statusNumbered(status);
  return known != nullptr ? known->meaning
                          : "the driver gave a status that OpenCL does not define for a build";
}

bool refusesOptions(const StepResult& step) {
  if (step.status == 0) return false;
  if (std::ranges::count(invalidOptionStatuses, step.status) > 0) return true;
  // The same words at a position in the source are about the source.
  return std::ranges::any_of(parseLog(step.log), [](const LogEntry& entry) {
    return entry.severity == Severity::Error && entry.position.line == 0 &&
           matchesAny(lowercase(entry.message), refusals);
  });
}

std::string readableLog(std::string_view log) {
  const std::string plain = plainLog(log);
  return readableLines(split(plain, '\n'));
}

}  // namespace oclsp
