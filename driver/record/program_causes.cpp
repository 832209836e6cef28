// Programs, their builds, and the kernels that are made of them.
#include <fmt/format.h>

#include "base/limits.hpp"
#include "driver/record/causes.hpp"
#include "driver/record/queries.hpp"

namespace oclsp::layer {
namespace {

/// A host whose cached binary is refused goes back to the source.
constexpr const char* programGoal = "program";

std::string buildGoal(cl_program program) {
  const size_t hash = objects::factsOf(handleOf(program)).sourceHash;
  return hash == 0 ? programGoal : fmt::format("build {}", hash);
}

std::vector<cl_device_id> devicesOfProgram(cl_program program) {
  return queryList<cl_device_id>(next->clGetProgramInfo, program, CL_PROGRAM_DEVICES);
}

bool hasBuildStatus(cl_program program, cl_build_status wanted) {
  return std::ranges::any_of(devicesOfProgram(program), [&](cl_device_id device) {
    return queryValue<cl_build_status>(next->clGetProgramBuildInfo, program, device,
                                       CL_PROGRAM_BUILD_STATUS) == wanted;
  });
}

Cause failedBuildOf(cl_program program) {
  Cause cause = because("", FaultTopic::Build);
  cause.fault.program = reinterpret_cast<uintptr_t>(program);
  std::string& log = cause.fault.log.emplace();
  if (program == nullptr) return cause;
  for (cl_device_id device : devicesOfProgram(program)) {
    const std::vector<char> bytes =
        queryList<char>(next->clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
    log.append(bytes.data(), std::min(bytes.size(), limits::logBytes - log.size()));
  }
  return cause;
}

/// Why no kernel can be made of the program, if it has not been built.
Cause notBuilt(cl_int status, cl_program program) {
  if (const FaultId fault = objects::factsOf(handleOf(program)).buildFault) return {.follows = fault};
  if (hasBuildStatus(program, CL_BUILD_IN_PROGRESS))
    return because("the program is still being built. A build with a callback may return before it ends");
  // A build with a callback may have returned success.
  if (hasBuildStatus(program, CL_BUILD_ERROR)) {
    Cause cause = failedBuildOf(program);
    cause.blame = [program](FaultId id) {
      objects::update(handleOf(program), [&](ObjectFacts& facts) { facts.buildFault = id; });
    };
    return cause;
  }
  if (!hasBuildStatus(program, CL_BUILD_SUCCESS)) {
    // Rusticl 22.3 builds an empty source with success, and then says that it has not.
    return objects::factsOf(handleOf(program)).wasBuilt
               ? failedBuildOf(program)
               : because("the program has not been built. Call clBuildProgram first");
  }
  // Rusticl 22.3 gives that status for a program that is built, but has no kernels.
  if (status != CL_INVALID_PROGRAM_EXECUTABLE || !objects::factsOf(handleOf(program)).awaitsLink) return {};
  return because("the program has been compiled, but not linked. Use the program that clLinkProgram returns");
}

}  // namespace

Cause whyNoProgram(cl_int, cl_context, cl_uint count, const char** strings, const size_t* lengths) {
  if (count == 0) return because("the source is empty: the count of strings is 0", FaultTopic::Build);
  if (strings == nullptr)
    return because(fmt::format("the count of strings is {}, but their list is NULL", count),
                   FaultTopic::Build);
  for (cl_uint i = 0; i < count; ++i) {
    const bool isEmpty =
        strings[i] == nullptr || ((lengths == nullptr || lengths[i] == 0) && strings[i][0] == '\0');
    if (!isEmpty) continue;
    return because(
        fmt::format("the source is empty: string {} {}. If the host reads it from a file, check that "
                    "the file was found",
                    i, strings[i] == nullptr ? "is NULL" : "has no text"),
        FaultTopic::Build);
  }
  return {};
}

void afterSource(cl_program program) {
  const size_t hash = std::hash<std::string>()(queryText(next->clGetProgramInfo, program, CL_PROGRAM_SOURCE));
  objects::update(handleOf(program), [&](ObjectFacts& facts) { facts.sourceHash = hash | 1U; });
}

Cause whyNoBinary(cl_int status) {
  Cause cause{.goal = programGoal};
  if (status == CL_INVALID_BINARY) {
    cause.fault.cause =
        "the binary is not one for this device and this version of its driver, or its length "
        "is wrong. Build it again from the source";
  }
  return cause;
}

Cause whyNotBuilt(cl_int status, cl_program program, cl_uint count, const cl_device_id* devices) {
  auto* context = queryValue<cl_context>(next->clGetProgramInfo, program, CL_PROGRAM_CONTEXT);
  for (cl_uint i = 0; i < count && context != nullptr; ++i) {
    if (Cause cause = deviceOutside(context, devices[i]); cause.isKnown()) return cause;
  }
  if (status == CL_INVALID_OPERATION && hasBuildStatus(program, CL_BUILD_SUCCESS))
    return because("kernels of the program's last build still exist. Release them before building it again");
  Cause cause = failedBuildOf(program);
  cause.goal = buildGoal(program);
  return cause;
}

Cause suspectBuild(cl_program program) {
  Cause cause = because("", FaultTopic::Build);
  cause.fault.program = reinterpret_cast<uintptr_t>(program);
  return cause;
}

void afterBuild(cl_int, cl_program program) {
  objects::update(handleOf(program), [](ObjectFacts& facts) {
    facts.buildFault = 0;
    facts.wasBuilt = true;
    facts.awaitsLink = false;
  });
  faults::recover(programGoal);
  faults::recover(buildGoal(program));
}

Cause whyNotLinked(cl_int, cl_program linked, cl_uint count, const cl_program* inputs) {
  // A failed link may return a program, for the sake of its log.
  if (linked != nullptr) objects::add(handleOf(linked));
  Cause cause = failedBuildOf(linked);
  for (cl_uint i = 0; i < count && cause.follows == 0; ++i) {
    cause.follows = objects::factsOf(handleOf(inputs[i])).buildFault;
    if (!hasBuildStatus(inputs[i], CL_BUILD_SUCCESS))
      cause.fault.cause = fmt::format("input program {} has not been compiled", i);
  }
  cause.blame = [linked](FaultId id) {
    objects::update(handleOf(linked), [&](ObjectFacts& facts) { facts.buildFault = id; });
  };
  return cause;
}

void afterCompile(cl_int status, cl_program program) {
  afterBuild(status, program);
  objects::update(handleOf(program), [](ObjectFacts& facts) { facts.awaitsLink = true; });
}

Cause whyNoKernel(cl_int status, cl_program program, const char* name) {
  if (Cause cause = notBuilt(status, program); cause.isKnown()) return cause;
  if (name == nullptr) return because("the kernel's name is NULL");
  if (status != CL_INVALID_KERNEL_NAME && status != CL_INVALID_PROGRAM_EXECUTABLE) return {};
  // PyOpenCL looks for a kernel whenever Python asks whether a program has a special attribute.
  if (const std::string_view asked = name; asked.starts_with('_') && asked.ends_with('_'))
    return {.isProbe = true};
  CallFault fault{
      .topic = FaultTopic::KernelName, .program = reinterpret_cast<uintptr_t>(program), .kernel = name};
  // PoCL 3.1 cannot list the names of a program that has none.
  if (queryValue<size_t>(next->clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS) == 0) return {fault};
  const std::string names = queryText(next->clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES);
  for (size_t at = 0; at < names.size(); at += fault.kernelNames.back().size() + 1)
    fault.kernelNames.push_back(names.substr(at, names.find(';', at) - at));
  return {fault};
}

Cause whyNoKernels(cl_int status, cl_program program, cl_uint room, cl_kernel* kernels) {
  if (Cause cause = notBuilt(status, program); cause.isKnown()) return cause;
  const auto count = queryValue<size_t>(next->clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS);
  if (kernels == nullptr || count <= room) return {};
  return because(fmt::format("the program has {} kernels, but the list has room for {}", count, room));
}

void afterKernel(cl_kernel kernel, cl_program program) {
  objects::add(handleOf(kernel), {.name = queryText(next->clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME),
                                  .program = program});
}

void afterKernels(cl_int, cl_program program, cl_uint room, cl_kernel* kernels) {
  if (kernels == nullptr) return;
  const auto count = queryValue<size_t>(next->clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS);
  for (size_t i = 0; i < std::min<size_t>(count, room); ++i) afterKernel(kernels[i], program);
}

void afterClone(cl_kernel clone, cl_kernel original) {
  objects::add(handleOf(clone), objects::factsOf(handleOf(original)));
}

}  // namespace oclsp::layer
