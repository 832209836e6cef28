// What the layer does for particular calls. Each function takes the arguments of its call, up to the last
// that it needs.
//
//   why…       says why the call has failed with the status. Each handle is alive, unless it may be NULL.
//   suspect…   says what looks wrong before the call. It asks the driver nothing.
//   after…     takes note of a success. It is first given what the call has returned.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include <CL/cl.h>

#include "driver/record/faults.hpp"

namespace oclsp::layer {

/// To get any device to work on.
constexpr const char* deviceGoal = "device";

// setup_causes.cpp

Cause whyNoPlatforms(cl_int status, cl_uint room, cl_platform_id* platforms, cl_uint* count);
void afterPlatforms(cl_int, cl_uint room, cl_platform_id* platforms);
Cause whyNoDevices(cl_int status, cl_platform_id platform, cl_device_type type, cl_uint room,
                   cl_device_id* devices, cl_uint* count);
void afterDevices(cl_int, cl_platform_id, cl_device_type, cl_uint, cl_device_id*);
Cause whyNoContext(cl_int status, const cl_context_properties* properties, cl_uint count,
                   const cl_device_id* devices);
Cause whyNoContextOfType(cl_int status, const cl_context_properties* properties, cl_device_type type);
void afterContext(cl_context context);
bool hasMadeContext();
Cause whyNoQueue(cl_int status, cl_context context, cl_device_id device, cl_command_queue_properties wanted);
Cause whyNoQueueWithProperties(cl_int status, cl_context context, cl_device_id device,
                               const cl_queue_properties* properties);
void afterQueue(cl_command_queue);
Cause whyNoTimes(cl_int status, cl_event event);
/// For any clGet…Info. `ask` repeats the query for the size of its answer alone.
Cause whyNoAnswer(cl_uint query, size_t room, const void* answer, const std::function<cl_int(size_t*)>& ask);
void afterAnswer(cl_uint query, const void* answer);
/// Says so if the device is not one of the context's.
Cause deviceOutside(cl_context context, cl_device_id device);

// program_causes.cpp

Cause whyNoProgram(cl_int status, cl_context, cl_uint count, const char** strings, const size_t* lengths);
void afterSource(cl_program program);
Cause whyNoBinary(cl_int status);
Cause whyNotBuilt(cl_int status, cl_program program, cl_uint count, const cl_device_id* devices);
Cause suspectBuild(cl_program program);
void afterBuild(cl_int, cl_program program);
void afterCompile(cl_int status, cl_program program);
Cause whyNotLinked(cl_int status, cl_program linked, cl_uint count, const cl_program* inputs);
Cause whyNoKernel(cl_int status, cl_program program, const char* name);
Cause whyNoKernels(cl_int status, cl_program program, cl_uint room, cl_kernel* kernels);
void afterKernel(cl_kernel kernel, cl_program program);
void afterKernels(cl_int, cl_program program, cl_uint room, cl_kernel* kernels);
void afterClone(cl_kernel clone, cl_kernel original);

// argument_causes.cpp

Cause whyNotSet(cl_int status, cl_kernel kernel, cl_uint index, size_t size, const void* value);
Cause suspectArgument(cl_kernel kernel, cl_uint index, size_t size, const void* value);
void afterArgument(cl_int, cl_kernel kernel, cl_uint index, size_t size, const void* value);
void afterPointerArgument(cl_int, cl_kernel kernel, cl_uint index);
/// A fault that names the kernel and its program.
CallFault faultAbout(cl_kernel kernel, FaultTopic topic);
/// Adds what the driver says of the parameter.
GivenArgument described(cl_kernel kernel, GivenArgument argument);
/// Names the arguments that are not set, if there are any.
Cause unsetArguments(cl_kernel kernel);
/// Names an argument whose buffer the host has released since, if there is one.
Cause releasedArgument(cl_kernel kernel);

// launch_causes.cpp

Cause whyNotLaunched(cl_int status, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t* offset, const size_t* global, const size_t* local);
Cause whyNoTask(cl_int status, cl_command_queue queue, cl_kernel kernel);
Cause suspectLaunch(cl_command_queue, cl_kernel kernel);
void afterLaunch(cl_int, cl_command_queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                 const size_t* global, const size_t* local);
void afterTask(cl_int, cl_command_queue queue, cl_kernel kernel);
bool hasLaunchedKernel();

// memory_causes.cpp

Cause whyNoBuffer(cl_int status, cl_context context, cl_mem_flags flags, size_t size, void* host);
Cause whyNoSubBuffer(cl_int status, cl_mem buffer, cl_mem_flags, cl_buffer_create_type, const void* region);
Cause whyNoImage(cl_int status, cl_context context, cl_mem_flags flags, const cl_image_format* format,
                 const cl_image_desc* shape, void* host);
Cause whyNoImage2D(cl_int status, cl_context context, cl_mem_flags flags, const cl_image_format* format,
                   size_t width, size_t height, size_t pitch, void* host);
Cause whyNotRead(cl_int status, cl_command_queue, cl_mem buffer, cl_bool, size_t offset, size_t size,
                 const void* host);
Cause whyNotWritten(cl_int status, cl_command_queue, cl_mem buffer, cl_bool, size_t offset, size_t size,
                    const void* host);
Cause whyNotCopied(cl_int status, cl_command_queue, cl_mem from, cl_mem to, size_t fromOffset,
                   size_t toOffset, size_t size);
Cause whyNotFilled(cl_int status, cl_command_queue, cl_mem buffer, const void* pattern, size_t patternSize,
                   size_t offset, size_t size);
Cause whyNotMapped(cl_int status, cl_command_queue, cl_mem buffer, cl_bool, cl_map_flags, size_t offset,
                   size_t size);
Cause whyNotUnmapped(cl_int status);
Cause whyNoPixels(cl_int status, cl_command_queue, cl_mem image, cl_bool, const size_t* origin,
                  const size_t* region);

// untracked_memory.cpp

void afterBuffer(cl_mem, cl_context, cl_mem_flags flags);
void afterBufferRelease();
void afterWrite(cl_int, cl_command_queue, cl_mem buffer, cl_bool, size_t offset, size_t size);
void afterOtherWrite();
void afterOtherMemory();

}  // namespace oclsp::layer
