#include "driver/worker/device_compiler.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "base/strings.hpp"
#include "driver/log/status.hpp"
#include "driver/worker/kernel_queries.hpp"
#include "driver/worker/load_time_code.hpp"
#include "driver/worker/log_limit.hpp"
#include "driver/worker/nvidia_code.hpp"

namespace oclsp {
namespace {

/// The driver cannot build now, through no fault of the source.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// After these, a context cannot be trusted with another build.
constexpr std::array contextLosingStatuses{CL_DEVICE_NOT_AVAILABLE, CL_OUT_OF_RESOURCES,
                                           CL_OUT_OF_HOST_MEMORY, CL_INVALID_DEVICE, CL_INVALID_CONTEXT};

/// Empty if the driver gives none.
std::string binaryOf(cl_program program) {
  std::string binary(opencl::valueOf<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
  char* start = binary.data();
  const bool given = !binary.empty() && clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start,
                                                         static_cast<void*>(&start), nullptr) == CL_SUCCESS;
  return given ? binary : "";
}

}  // namespace

std::string DeviceCompiler::open(const LoadedDriver& driver, const wire::OpenDevice& request) {
  const auto& platforms = driver.platforms();
  if (request.platform >= platforms.size() || request.device >= platforms[request.platform].devices.size() ||
      nameOf(platforms[request.platform].devices[request.device]) != request.name) {
    return "the driver no longer lists the device";
  }
  cl_platform_id platform = platforms[request.platform].id;
  device_ = platforms[request.platform].devices[request.device];
  version_ = std::min(versionIn(opencl::textOf(clGetPlatformInfo, platform, CL_PLATFORM_VERSION)),
                      versionIn(opencl::textOf(clGetDeviceInfo, device_, CL_DEVICE_VERSION)));

  const std::array<cl_context_properties, 3> properties{CL_CONTEXT_PLATFORM,
                                                        reinterpret_cast<cl_context_properties>(platform), 0};
  cl_int status = CL_SUCCESS;
  context_ = clCreateContext(properties.data(), 1, &device_, nullptr, nullptr, &status);
  if (context_ == nullptr) return "creating a context failed with " + statusName(status);

  if (request.warmUp) {
    // The error spares the time of generating code.
    const UnitSource unit{makeText("__kernel void warm(__global int *v) { v[0] = undeclared; }\n")};
    build({.kind = BuildKind::Build, .units = {unit}}, {});
    releasePrograms();
  }
  return {};
}

wire::BuildEnded DeviceCompiler::build(const BuildRequest& request,
                                       const std::function<void(StepResult)>& compiled) {
  wire::BuildEnded built;
  try {
    if (request.units.empty()) throw Refusal("there is nothing to build");
    if (request.kind == BuildKind::Build) {
      built.finished = buildWhole(request);
    } else {
      bool allCompiled = true;
      for (const UnitSource& unit : request.units) {
        StepResult result = compile(unit);
        allCompiled = allCompiled && result.status == CL_SUCCESS;
        compiled(std::move(result));
      }
      if (request.kind == BuildKind::Link && allCompiled) built.finished = link(request);
    }
  } catch (const Refusal& refusal) {
    built.problem = refusal.what();
    needsReplacing_ = true;
  }
  built.needsReplacing = needsReplacing_;
  return built;
}

opencl::ProgramHandle DeviceCompiler::create(std::string_view source) const {
  // A length of 0 would mean that the text is terminated.
  if (source.empty()) source = "\n";
  const char* text = source.data();
  const size_t size = source.size();
  cl_int status = CL_SUCCESS;
  opencl::ProgramHandle program(clCreateProgramWithSource(context_, 1, &text, &size, &status));
  if (!program) throw Refusal("creating a program failed with " + statusName(status));
  return program;
}

StepResult DeviceCompiler::compile(const UnitSource& unit) {
  if (version_ < 120) throw Refusal("compiling without linking needs OpenCL 1.2");
  std::vector<cl_program> headers;
  std::vector<const char*> names;
  for (const EmbeddedHeader& header : unit.headers) {
    opencl::ProgramHandle& kept = headers_[header.name];
    if (header.text) programs_.push_back(std::exchange(kept, create(header.text->view())));
    headers.push_back(kept.get());
    names.push_back(header.name.c_str());
  }
  cl_program program = units_.emplace_back(create(unit.main->view())).get();
  const bool none = headers.empty();
  return resultOf(
      clCompileProgram(program, 1, &device_, unit.options.c_str(), static_cast<cl_uint>(headers.size()),
                       none ? nullptr : headers.data(), none ? nullptr : names.data(), nullptr, nullptr),
      program);
}

Finished DeviceCompiler::link(const BuildRequest& request) {
  std::vector<cl_program> inputs;
  inputs.reserve(units_.size());
  for (const opencl::ProgramHandle& unit : units_) inputs.push_back(unit.get());
  std::string options = request.linkOptions;
  if (request.library && !contains(options, "-create-library")) options.insert(0, "-create-library ");

  cl_int status = CL_SUCCESS;
  cl_program program =
      clLinkProgram(context_, 1, &device_, options.c_str(), static_cast<cl_uint>(inputs.size()),
                    inputs.data(), nullptr, nullptr, &status);
  programs_.emplace_back(program);
  if (program == nullptr && status == CL_SUCCESS) status = CL_LINK_PROGRAM_FAILURE;
  Finished finished{resultOf(status, program)};
  if (status == CL_SUCCESS && request.measureKernels && !request.library)
    finished.kernels = kernelsOf(program, reasonNotToLoad(request.trusted));
  if (status == CL_SUCCESS && request.code) finished.code = codeOf(program, request);
  return finished;
}

Finished DeviceCompiler::buildWhole(const BuildRequest& request) {
  const UnitSource& unit = request.units.front();
  cl_program program = programs_.emplace_back(create(unit.main->view())).get();
  const cl_int status = clBuildProgram(program, 1, &device_, unit.options.c_str(), nullptr, nullptr);
  Finished finished{resultOf(status, program)};
  if (status == CL_SUCCESS && request.code) finished.code = codeOf(program, request);
  if (status != CL_SUCCESS || !request.measureKernels) return finished;
  // Load-time code can be looked for only in a compiled unit, so the source is compiled as well.
  if (version_ >= 120 && compile(unit).status != CL_SUCCESS) programs_.push_back(std::move(units_.back()));
  finished.kernels = kernelsOf(program, reasonNotToLoad(request.trusted));
  return finished;
}

// An accelerator may be an emulator, and Oclgrind claims every type.
bool DeviceCompiler::mayRunOnHost() const {
  const auto type = opencl::valueOf<cl_device_type>(clGetDeviceInfo, device_, CL_DEVICE_TYPE);
  return (type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU)) != CL_DEVICE_TYPE_GPU;
}

CodeListing DeviceCompiler::codeOf(cl_program program, const BuildRequest& request) const {
  // PoCL loads a program to give its binary, and that may run some of it.
  return nvidiaCode(mayRunOnHost() ? "" : binaryOf(program), request.units.front().options, *request.code);
}

std::string DeviceCompiler::reasonNotToLoad(bool trusted) const {
  const bool runsOnHost = mayRunOnHost();
  bool known = !units_.empty();
  for (const opencl::ProgramHandle& unit : units_) {
    const auto code = findLoadTimeCode(unit ? binaryOf(unit.get()) : "", runsOnHost);
    if (code && !code->empty()) return "the program has " + *code + ", which may run when it is loaded";
    known = known && code;
  }
  if (known || !runsOnHost || confined_ || trusted) return {};
  return "the driver is not confined, and does not show whether loading the program would run its code; "
         "\"trustedFolders\" in your own settings allows it";
}

std::vector<KernelFacts> DeviceCompiler::kernelsOf(cl_program program,
                                                   const std::string& reasonNotToLoad) const {
  return reasonNotToLoad.empty() ? queryKernels(program, device_, version_)
                                 : listKernels(program, version_, reasonNotToLoad);
}

StepResult DeviceCompiler::resultOf(cl_int status, cl_program program) {
  // A compiler that cannot write its files says things that look like the source's fault.
  if (const std::string lack = status != CL_SUCCESS ? folder_.lackOfRoom() : ""; !lack.empty())
    throw Refusal(lack);
  needsReplacing_ = needsReplacing_ || std::ranges::count(contextLosingStatuses, status) > 0;
  if (program == nullptr) return {status};
  return {status,
          withinLogLimit(opencl::textOf(clGetProgramBuildInfo, program, device_, CL_PROGRAM_BUILD_LOG))};
}

void DeviceCompiler::releasePrograms() {
  programs_.clear();
  units_.clear();
}

}  // namespace oclsp
