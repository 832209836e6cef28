// An OpenCL layer that notes each build of its host, and passes every call on unchanged.
//
// It keeps no state, lock or descriptor between calls, and writes each event with one append. So it is safe
// in any thread, across fork, and in many processes at once.
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <string>
#include <string_view>
#include <vector>

#include <CL/cl_layer.h>

#include "base/os/injected.hpp"
#include "driver/record/events.hpp"

namespace oclsp {
namespace {

using Callback = void(CL_CALLBACK*)(cl_program, void*);

const cl_icd_dispatch* next = nullptr;
cl_icd_dispatch own;
bool started = false;
/// Not a string, which would be destroyed at exit while the host's threads may still build.
std::array<char, 4096> journalPath;

class Event {
 public:
  void addText(std::string_view field) {
    bytes_.append(std::to_string(field.size())).append(":").append(field);
  }
  void addOptional(const char* field) { addText(field != nullptr ? field : ""); }
  void addHandle(cl_program program) { addText(std::to_string(reinterpret_cast<uintptr_t>(program))); }

  /// Never creates the journal: a process that outlives `oclsp record` must leave nothing behind.
  void append() {
    bytes_ += '\n';
    injected::appendToFile(journalPath.data(), bytes_);
  }

 private:
  std::string bytes_;
};

template <typename Describe>
void note(std::string_view kind, cl_program program, Describe describe) noexcept {
  const int hostErrno = errno;
  try {
    Event event;
    event.addText(kind);
    event.addText(std::to_string(injected::processId()));
    event.addHandle(program);
    describe(event);
    event.append();
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): losing an event beats stopping the host.
  }
  errno = hostErrno;
}

void note(std::string_view kind, cl_program program) {
  note(kind, program, [](Event&) {});
}

cl_device_id firstDeviceOf(cl_program program) {
  size_t size = 0;
  if (next->clGetProgramInfo(program, CL_PROGRAM_DEVICES, 0, nullptr, &size) != CL_SUCCESS) return nullptr;
  std::vector<cl_device_id> devices(size / sizeof(cl_device_id) + 1);
  next->clGetProgramInfo(program, CL_PROGRAM_DEVICES, size, static_cast<void*>(devices.data()), nullptr);
  return devices.front();
}

void addSetting(Event& event, cl_program program, cl_uint deviceCount, const cl_device_id* devices,
                const char* options) {
  event.addOptional(options);
  std::array<char, 1024> name{};
  if (cl_device_id device = deviceCount > 0 && devices != nullptr ? devices[0] : firstDeviceOf(program)) {
    next->clGetDeviceInfo(device, CL_DEVICE_NAME, name.size() - 1, name.data(), nullptr);
  }
  event.addText(name.data());
  event.addText(injected::workingDirectory());
}

cl_int noteFailure(cl_program program, cl_int status) {
  if (status != CL_SUCCESS) note(journal::failed, program);
  return status;
}

cl_program noteBinary(cl_program program) {
  if (program != nullptr) note(journal::binary, program);
  return program;
}

cl_program CL_API_CALL createWithSource(cl_context context, cl_uint count, const char** strings,
                                        const size_t* lengths, cl_int* status) {
  cl_program program = next->clCreateProgramWithSource(context, count, strings, lengths, status);
  if (program == nullptr) return program;
  note(journal::source, program, [&](Event& event) {
    std::string text;
    for (cl_uint i = 0; i < count; ++i) {
      text.append(strings[i], lengths != nullptr && lengths[i] != 0 ? lengths[i] : std::strlen(strings[i]));
    }
    event.addText(text);
  });
  return program;
}

cl_program CL_API_CALL createWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                        const size_t* lengths, const unsigned char** binaries,
                                        cl_int* binaryStatus, cl_int* status) {
  return noteBinary(
      next->clCreateProgramWithBinary(context, count, devices, lengths, binaries, binaryStatus, status));
}

cl_program CL_API_CALL createWithIl(cl_context context, const void* il, size_t length, cl_int* status) {
  return noteBinary(next->clCreateProgramWithIL(context, il, length, status));
}

cl_int CL_API_CALL build(cl_program program, cl_uint deviceCount, const cl_device_id* devices,
                         const char* options, Callback callback, void* data) {
  note(journal::build, program,
       [&](Event& event) { addSetting(event, program, deviceCount, devices, options); });
  return noteFailure(program, next->clBuildProgram(program, deviceCount, devices, options, callback, data));
}

cl_int CL_API_CALL compile(cl_program program, cl_uint deviceCount, const cl_device_id* devices,
                           const char* options, cl_uint headerCount, const cl_program* headers,
                           const char** names, Callback callback, void* data) {
  note(journal::compile, program, [&](Event& event) {
    addSetting(event, program, deviceCount, devices, options);
    for (cl_uint i = 0; headers != nullptr && names != nullptr && i < headerCount; ++i) {
      event.addOptional(names[i]);
      event.addHandle(headers[i]);
    }
  });
  return noteFailure(program, next->clCompileProgram(program, deviceCount, devices, options, headerCount,
                                                     headers, names, callback, data));
}

cl_program CL_API_CALL linkPrograms(cl_context context, cl_uint deviceCount, const cl_device_id* devices,
                                    const char* options, cl_uint inputCount, const cl_program* inputs,
                                    Callback callback, void* data, cl_int* status) {
  cl_int ownStatus = CL_SUCCESS;
  if (status == nullptr) status = &ownStatus;
  cl_program program =
      next->clLinkProgram(context, deviceCount, devices, options, inputCount, inputs, callback, data, status);
  note(journal::link, program, [&](Event& event) {
    event.addOptional(options);
    for (cl_uint i = 0; inputs != nullptr && i < inputCount; ++i) event.addHandle(inputs[i]);
  });
  noteFailure(program, *status);
  return program;
}

cl_int answer(const void* bytes, size_t size, size_t capacity, void* value, size_t* sizeOut) {
  if (value != nullptr && capacity < size) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, bytes, size);
  if (sizeOut != nullptr) *sizeOut = size;
  return CL_SUCCESS;
}

}  // namespace
}  // namespace oclsp

extern "C" __attribute__((visibility("default"))) cl_int CL_API_CALL clGetLayerInfo(cl_layer_info query,
                                                                                    size_t capacity,
                                                                                    void* value,
                                                                                    size_t* size) {
  constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  constexpr char name[] = "oclsp record";
  if (query == CL_LAYER_API_VERSION) return oclsp::answer(&version, sizeof version, capacity, value, size);
  if (query == CL_LAYER_NAME) return oclsp::answer(name, sizeof name, capacity, value, size);
  return CL_INVALID_VALUE;
}

extern "C" __attribute__((visibility("default"))) cl_int CL_API_CALL
clInitLayer(cl_uint entryCount, const cl_icd_dispatch* target, cl_uint* ownCount,
            const cl_icd_dispatch** ownDispatch) {
  using namespace oclsp;
  const size_t size = std::min(entryCount * sizeof(void*), sizeof own);
  const char* path = injected::environmentVariable(journal::pathVariable);
  // A second start in one process would make the layer call itself.
  if (started || target == nullptr || ownCount == nullptr || ownDispatch == nullptr) return CL_INVALID_VALUE;
  if (size <= offsetof(cl_icd_dispatch, clLinkProgram)) return CL_INVALID_VALUE;
  started = true;
  next = target;
  std::memcpy(&own, target, size);
  *ownCount = static_cast<cl_uint>(size / sizeof(void*));
  *ownDispatch = &own;
  if (path == nullptr) return CL_SUCCESS;

  std::string_view(path).copy(journalPath.data(), journalPath.size() - 1);
  own.clCreateProgramWithSource = createWithSource;
  own.clCreateProgramWithBinary = createWithBinary;
  own.clCreateProgramWithIL = createWithIl;
  own.clBuildProgram = build;
  own.clCompileProgram = compile;
  own.clLinkProgram = linkPrograms;
  note(journal::loaded, nullptr);
  return CL_SUCCESS;
}

/// The Khronos loader looks only for this one since its version 2026.05.29. No property is defined yet.
extern "C" __attribute__((visibility("default"))) cl_int CL_API_CALL
clInitLayerWithProperties(cl_uint entryCount, const cl_icd_dispatch* target, cl_uint* ownCount,
                          const cl_icd_dispatch** ownDispatch, const cl_properties* properties) {
  if (properties != nullptr && *properties != 0) return CL_INVALID_PROPERTY;
  return clInitLayer(entryCount, target, ownCount, ownDispatch);
}

/// A host may unload the loader and load it again, while the layer stays in memory.
extern "C" __attribute__((visibility("default"))) cl_int CL_API_CALL clDeinitLayer() {
  oclsp::started = false;
  return CL_SUCCESS;
}
