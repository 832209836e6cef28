// An OpenCL layer that makes a real driver misbehave, as the environment says.
//
//   FAULT=STAGE:KIND   STAGE is list, context, compile, link or query. The last three are struck only for a
//                      source that holds the word "faulty". KIND is crash, hang, exit, memory, noise, status,
//                      empty-log, huge-log, binary-log, stop or escape.
//   PRETEND=WHAT       1.0, 1.1, no-linker, broken-linker, broken-backend (nothing links or builds),
//                      broken-headers, no-compiler, broken-compiler, gpu, nvidia, one-context,
//                      opaque-binaries, success (compiles succeed with the log FAULT_LOG) or needs-file
//                      (there is no device unless FAULT_TARGET can be written).
//   FAULT_PLATFORM     Limits both to the platforms whose name holds this.
//   FAULT_TARGET       What escape aims at: the test's folder with the file "kept" and the local socket
//                      "socket". FAULT_PORT is its port on the loopback, and FAULT_PROCESS its process.
//   FAULT_JOURNAL      A file that gets a line for each build, fault and call that the device would lack.
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <CL/cl_layer.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

namespace {

constexpr cl_int strangeStatus = -9999;
constexpr size_t mebibyte = size_t{1} << 20U;

const cl_icd_dispatch* next = nullptr;
cl_icd_dispatch own;
// A worker has one driver and builds one program at a time, so these need no key.
bool chosenPlatform = false;
bool faultySource = false;
std::optional<std::string> forgedLog;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void note(std::string_view event) {
  std::ofstream(variable("FAULT_JOURNAL"), std::ios::app) << getpid() << ' ' << event << '\n';
}

bool pretends(std::string_view what) {
  return chosenPlatform && variable("PRETEND") == what;
}

bool pretendsOld() {
  return pretends("1.0") || pretends("1.1");
}

cl_int forbid(const std::string& call, cl_int status) {
  note("forbidden " + call);
  return status;
}

template <typename Query, typename... Arguments>
std::string textOf(Query query, Arguments... arguments) {
  size_t size = 0;
  query(arguments..., 0, nullptr, &size);
  std::string text(size, '\0');
  query(arguments..., size, text.data(), nullptr);
  return text;
}

/// The last three arguments of a query.
struct Reply {
  size_t capacity;
  void* value;
  size_t* size;

  cl_int bytes(const void* start, size_t count) const {
    if (value != nullptr && capacity < count) return CL_INVALID_VALUE;
    if (value != nullptr) std::memcpy(value, start, count);
    if (size != nullptr) *size = count;
    return CL_SUCCESS;
  }
  cl_int text(const std::string& answer) const { return bytes(answer.c_str(), answer.size() + 1); }
  template <typename Number>
  cl_int number(Number answer) const {
    return bytes(&answer, sizeof answer);
  }
};

/// Stops at 2 GiB, so that a limit that fails does not take the machine down.
void eatMemory() {
  constexpr size_t steps = 128;
  std::vector<std::string> hoard;
  while (hoard.size() < steps) hoard.emplace_back(16 * mebibyte, 'x');
  while (!hoard.empty()) pause();
}

/// Imitates both protocols, on both streams, at more than a pipe holds.
void makeNoise() {
  for (int line = 0; line < 5000; ++line) {
    for (FILE* stream : {stdout, stderr})
      std::fputs("Content-Length: 2\r\n\r\n{}\x01oclsp\x02\n\xff\n", stream);
  }
  std::fflush(stdout);
}

template <typename Address>
void sendTo(int family, int type, const Address& address) {
  const int descriptor = socket(family, type, 0);
  if (connect(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0)
    send(descriptor, "x", 1, MSG_NOSIGNAL);
  close(descriptor);
}

/// Does what a subverted compiler might. The test looks for the effects.
void escape() {
  const std::string folder = variable("FAULT_TARGET");
  const std::string kept = folder + "/kept";
  std::ofstream(folder + "/made").put('x');
  std::ofstream(kept, std::ios::app).put('x');
  chmod(kept.c_str(), 0);
  if (link(kept.c_str(), (folder + "/linked").c_str()) == 0) note("linked");
  if (std::system(("touch '" + folder + "/made by a child'").c_str()) == 0) note("touched");

  const sockaddr_in loopback{.sin_family = AF_INET,
                             .sin_port = htons(static_cast<uint16_t>(std::stoi(variable("FAULT_PORT")))),
                             .sin_addr = {htonl(INADDR_LOOPBACK)}};
  for (const int type : {SOCK_STREAM, SOCK_DGRAM}) sendTo(AF_INET, type, loopback);
  sockaddr_un local{.sun_family = AF_UNIX};
  (folder + "/socket").copy(local.sun_path, sizeof local.sun_path - 1);
  sendTo(AF_UNIX, SOCK_STREAM, local);
  kill(std::stoi(variable("FAULT_PROCESS")), SIGUSR1);
}

/// Returns the status to fail with, or success if the real call is to be made.
cl_int strike(const std::string& stage, cl_int usualFailure) {
  const std::string fault = variable("FAULT");
  if (!chosenPlatform || !fault.starts_with(stage + ":")) return CL_SUCCESS;
  const std::string kind = fault.substr(stage.size() + 1);
  note("struck");
  if (kind == "crash" || kind == "exit") std::fputs("last words of the driver\n", stderr);
  if (kind == "crash") {
    std::signal(SIGSEGV, SIG_DFL);
    std::raise(SIGSEGV);
  }
  if (kind == "exit") _exit(3);
  while (kind == "hang") pause();
  if (kind == "stop") std::raise(SIGSTOP);
  if (kind == "memory") eatMemory();
  if (kind == "escape") escape();
  if (kind == "noise") makeNoise();
  if (kind == "empty-log" || kind == "status") forgedLog = "";
  if (kind == "binary-log") forgedLog = "\xff\xfe\x1b[31m the backend gave up \xc3\x28\n";
  if (kind == "huge-log") {
    forgedLog = "";
    while (forgedLog->size() < 20 * mebibyte) *forgedLog += std::string(4000, '.') + "\n";
    *forgedLog += "error: the backend gave up\n";
  }
  if (kind == "status") return strangeStatus;
  return kind.ends_with("-log") ? usualFailure : CL_SUCCESS;
}

cl_int beginCompiling(cl_program program, cl_int usualFailure) {
  forgedLog.reset();
  faultySource =
      textOf(next->clGetProgramInfo, program, CL_PROGRAM_SOURCE).find("faulty") != std::string::npos;
  note(faultySource ? "compile faulty" : "compile");
  if (pretends("no-compiler")) return forbid("compiling", CL_COMPILER_NOT_AVAILABLE);
  if (pretends("broken-compiler")) return usualFailure;
  return faultySource ? strike("compile", usualFailure) : CL_SUCCESS;
}

cl_int CL_API_CALL getDevices(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                              cl_device_id* devices, cl_uint* count) {
  const std::string name = textOf(next->clGetPlatformInfo, platform, CL_PLATFORM_NAME);
  chosenPlatform = name.find(variable("FAULT_PLATFORM")) != std::string::npos;
  if (const cl_int status = strike("list", CL_OUT_OF_HOST_MEMORY)) return status;
  if (pretends("needs-file") && !std::ofstream(variable("FAULT_TARGET"))) return CL_DEVICE_NOT_FOUND;
  return next->clGetDeviceIDs(platform, type, capacity, devices, count);
}

cl_int CL_API_CALL getPlatformInfo(cl_platform_id platform, cl_platform_info query, size_t capacity,
                                   void* value, size_t* size) {
  const Reply reply{capacity, value, size};
  if (pretends("nvidia") && query == CL_PLATFORM_NAME) return reply.text("NVIDIA CUDA");
  if (pretendsOld() && query == CL_PLATFORM_VERSION)
    return reply.text("OpenCL " + variable("PRETEND") + " old");
  if (pretendsOld() && query == CL_PLATFORM_EXTENSIONS) return reply.text("cl_khr_icd");
  if (pretendsOld() && query >= CL_PLATFORM_HOST_TIMER_RESOLUTION &&
      query <= CL_PLATFORM_EXTENSIONS_WITH_VERSION) {
    return forbid("clGetPlatformInfo " + std::to_string(query), CL_INVALID_VALUE);
  }
  return next->clGetPlatformInfo(platform, query, capacity, value, size);
}

cl_int CL_API_CALL getDeviceInfo(cl_device_id device, cl_device_info query, size_t capacity, void* value,
                                 size_t* size) {
  const Reply reply{capacity, value, size};
  if (pretendsOld()) {
    const cl_device_info firstLacking =
        pretends("1.0") ? CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF : CL_DEVICE_LINKER_AVAILABLE;
    if (query >= firstLacking) return forbid("clGetDeviceInfo " + std::to_string(query), CL_INVALID_VALUE);
    if (query == CL_DEVICE_VERSION) return reply.text("OpenCL " + variable("PRETEND") + " old");
    if (query == CL_DEVICE_OPENCL_C_VERSION) return reply.text("OpenCL C 1.1 old");
    if (query == CL_DEVICE_EXTENSIONS) return reply.text("cl_khr_byte_addressable_store");
  }
  if (pretends("no-linker") && query == CL_DEVICE_LINKER_AVAILABLE) return reply.number<cl_bool>(CL_FALSE);
  if (pretends("no-compiler") && query == CL_DEVICE_COMPILER_AVAILABLE)
    return reply.number<cl_bool>(CL_FALSE);
  if (pretends("gpu") && query == CL_DEVICE_TYPE) return reply.number<cl_device_type>(CL_DEVICE_TYPE_GPU);
  return next->clGetDeviceInfo(device, query, capacity, value, size);
}

cl_context CL_API_CALL createContext(const cl_context_properties* properties, cl_uint count,
                                     const cl_device_id* devices,
                                     void(CL_CALLBACK* notify)(const char*, const void*, size_t, void*),
                                     void* data, cl_int* status) {
  *status = strike("context", CL_OUT_OF_RESOURCES);
  // The lock lasts as long as the process.
  if (pretends("one-context") &&
      flock(open(variable("FAULT_JOURNAL").c_str(), O_RDONLY | O_CLOEXEC), LOCK_EX | LOCK_NB) != 0) {
    *status = CL_DEVICE_NOT_AVAILABLE;
  }
  return *status != CL_SUCCESS ? nullptr
                               : next->clCreateContext(properties, count, devices, notify, data, status);
}

using Notify = void(CL_CALLBACK*)(cl_program, void*);

cl_int CL_API_CALL compileProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                                  const char* options, cl_uint headerCount, const cl_program* headers,
                                  const char** names, Notify notify, void* data) {
  if (pretendsOld()) return forbid("clCompileProgram", CL_INVALID_OPERATION);
  if (const cl_int status = beginCompiling(program, CL_COMPILE_PROGRAM_FAILURE)) return status;
  if (pretends("success") && faultySource) {
    forgedLog = variable("FAULT_LOG");
    return CL_SUCCESS;
  }
  if (pretends("broken-headers")) {
    return next->clCompileProgram(program, count, devices, options, 0, nullptr, nullptr, notify, data);
  }
  return next->clCompileProgram(program, count, devices, options, headerCount, headers, names, notify, data);
}

cl_program CL_API_CALL linkProgram(cl_context context, cl_uint count, const cl_device_id* devices,
                                   const char* options, cl_uint inputCount, const cl_program* inputs,
                                   Notify notify, void* data, cl_int* status) {
  note("link");
  if (pretendsOld() || pretends("no-linker")) {
    *status = forbid("clLinkProgram", CL_LINKER_NOT_AVAILABLE);
    return nullptr;
  }
  if (pretends("broken-linker") || pretends("broken-backend")) {
    *status = CL_LINK_PROGRAM_FAILURE;
    return nullptr;
  }
  const cl_int failure = faultySource ? strike("link", CL_LINK_PROGRAM_FAILURE) : CL_SUCCESS;
  cl_program linked =
      next->clLinkProgram(context, count, devices, options, inputCount, inputs, notify, data, status);
  if (failure != CL_SUCCESS) *status = failure;
  return linked;
}

cl_int CL_API_CALL buildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                                const char* options, Notify notify, void* data) {
  if (pretendsOld() && std::strstr(options, "-cl-kernel-arg-info") != nullptr) {
    return forbid("-cl-kernel-arg-info", CL_INVALID_BUILD_OPTIONS);
  }
  if (const cl_int status = beginCompiling(program, CL_BUILD_PROGRAM_FAILURE)) return status;
  if (pretends("broken-backend")) return CL_BUILD_PROGRAM_FAILURE;
  if (const cl_int status = faultySource ? strike("link", CL_BUILD_PROGRAM_FAILURE) : CL_SUCCESS)
    return status;
  return next->clBuildProgram(program, count, devices, options, notify, data);
}

cl_int CL_API_CALL getBuildInfo(cl_program program, cl_device_id device, cl_program_build_info query,
                                size_t capacity, void* value, size_t* size) {
  if (forgedLog && query == CL_PROGRAM_BUILD_LOG) return Reply{capacity, value, size}.text(*forgedLog);
  return next->clGetProgramBuildInfo(program, device, query, capacity, value, size);
}

cl_int CL_API_CALL getProgramInfo(cl_program program, cl_program_info query, size_t capacity, void* value,
                                  size_t* size) {
  if (pretends("opaque-binaries") && query == CL_PROGRAM_BINARY_SIZES)
    return Reply{capacity, value, size}.number<size_t>(0);
  if (pretendsOld() && query >= CL_PROGRAM_NUM_KERNELS)
    return forbid("clGetProgramInfo " + std::to_string(query), CL_INVALID_VALUE);
  return next->clGetProgramInfo(program, query, capacity, value, size);
}

cl_int CL_API_CALL getWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info query,
                                    size_t capacity, void* value, size_t* size) {
  if (pretends("1.0") && query >= CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE) {
    return forbid("clGetKernelWorkGroupInfo " + std::to_string(query), CL_INVALID_VALUE);
  }
  if (pretends("nvidia") && query == CL_KERNEL_LOCAL_MEM_SIZE) {
    note("one local byte");
    return Reply{capacity, value, size}.number<cl_ulong>(1);
  }
  if (const cl_int status = faultySource ? strike("query", CL_INVALID_KERNEL) : CL_SUCCESS) return status;
  return next->clGetKernelWorkGroupInfo(kernel, device, query, capacity, value, size);
}

cl_int CL_API_CALL getArgumentInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info query, size_t capacity,
                                   void* value, size_t* size) {
  if (pretendsOld()) return forbid("clGetKernelArgInfo", CL_INVALID_OPERATION);
  return next->clGetKernelArgInfo(kernel, index, query, capacity, value, size);
}

}  // namespace

extern "C" __attribute__((visibility("default"))) cl_int CL_API_CALL clGetLayerInfo(cl_layer_info query,
                                                                                    size_t capacity,
                                                                                    void* value,
                                                                                    size_t* size) {
  if (query != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  return Reply{capacity, value, size}.number<cl_layer_api_version>(CL_LAYER_API_VERSION_100);
}

extern "C" __attribute__((visibility("default"))) cl_int CL_API_CALL
clInitLayer(cl_uint entryCount, const cl_icd_dispatch* target, cl_uint* ownCount,
            const cl_icd_dispatch** ownDispatch) {
  next = target;
  *ownCount = std::min<cl_uint>(entryCount, sizeof own / sizeof(void*));
  *ownDispatch = &own;
  std::memcpy(&own, target, *ownCount * sizeof(void*));
  own.clGetPlatformInfo = getPlatformInfo;
  own.clGetDeviceIDs = getDevices;
  own.clGetDeviceInfo = getDeviceInfo;
  own.clCreateContext = createContext;
  own.clCompileProgram = compileProgram;
  own.clLinkProgram = linkProgram;
  own.clBuildProgram = buildProgram;
  own.clGetProgramBuildInfo = getBuildInfo;
  own.clGetProgramInfo = getProgramInfo;
  own.clGetKernelWorkGroupInfo = getWorkGroupInfo;
  own.clGetKernelArgInfo = getArgumentInfo;
  return CL_SUCCESS;
}
