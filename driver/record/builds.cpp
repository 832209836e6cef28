#include "driver/record/builds.hpp"

#include <cstring>

#include "base/serialize.hpp"
#include "driver/record/journal_writer.hpp"
#include "driver/record/objects.hpp"
#include "driver/record/queries.hpp"

namespace oclsp::layer {
namespace {

cl_device_id firstDeviceOf(cl_program program) {
  if (!objects::isAlive(program)) return nullptr;
  const auto devices = queryList<cl_device_id>(next->clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  return devices.empty() ? nullptr : devices.front();
}

void addSetting(Event& event, cl_program program, cl_uint deviceCount, const cl_device_id* devices,
                const char* options) {
  event.addOptional(options);
  cl_device_id device = deviceCount > 0 && devices != nullptr ? devices[0] : firstDeviceOf(program);
  event.addText(objects::isAlive(device) ? deviceName(device) : "");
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
    for (cl_uint i = 0; strings != nullptr && i < count && strings[i] != nullptr; ++i) {
      text.append(strings[i], lengths != nullptr && lengths[i] != 0 ? lengths[i] : std::strlen(strings[i]));
    }
    event.addText(text);
  });
  note(journal::created, program, [&](Event& event) {
    const bool isCounted = lengths != nullptr && count > 0 && lengths[count - 1] != 0;
    event.addText(serialize(SourceCall{callSite(false), isCounted}));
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
                         const char* options, BuildCallback callback, void* data) {
  note(journal::build, program,
       [&](Event& event) { addSetting(event, program, deviceCount, devices, options); });
  return noteFailure(program, next->clBuildProgram(program, deviceCount, devices, options, callback, data));
}

cl_int CL_API_CALL compile(cl_program program, cl_uint deviceCount, const cl_device_id* devices,
                           const char* options, cl_uint headerCount, const cl_program* headers,
                           const char** names, BuildCallback callback, void* data) {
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
                                    BuildCallback callback, void* data, cl_int* status) {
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

}  // namespace

void noteBuilds(cl_icd_dispatch& table) {
  table.clCreateProgramWithSource = createWithSource;
  table.clCreateProgramWithBinary = createWithBinary;
  table.clCreateProgramWithIL = createWithIl;
  table.clBuildProgram = build;
  table.clCompileProgram = compile;
  table.clLinkProgram = linkPrograms;
}

}  // namespace oclsp::layer
