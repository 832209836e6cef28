#include "driver/record/watched_calls.hpp"

#include <optional>
#include <tuple>
#include <utility>

#include "driver/record/builds.hpp"
#include "driver/record/call.hpp"
#include "driver/record/causes.hpp"
#include "driver/record/journal_writer.hpp"
#include "driver/record/queries.hpp"

namespace oclsp::layer {
namespace {

/// The entries as they were before they were wrapped.
cl_icd_dispatch wrapped;

/// Calls `function` with as many of the arguments as it takes.
template <typename Result, typename... Parameters, typename... Arguments>
Result callWithFirst(Result (*function)(Parameters...), Arguments... arguments) {
  return [&]<size_t... index>(std::index_sequence<index...>) {
    const std::tuple all(arguments...);
    return function(std::get<index>(all)...);
  }(std::index_sequence_for<Parameters...>());
}

Cause noCause() {
  return {};
}
void noNote() {}

template <auto entry, auto why, auto after, auto suspect, typename Function>
struct Watched;

template <auto entry, auto why, auto after, auto suspect, typename Result, typename... Arguments>
struct Watched<entry, why, after, suspect, Result(CL_API_CALL*)(Arguments...)> {
  static inline std::string_view name;
  static inline ObjectKind makes = ObjectKind::None;

  /// A call that returns something other than its status has a last parameter for that.
  static Result forward(cl_int& status, Arguments... arguments) {
    if constexpr (std::is_same_v<Result, cl_int>) {
      return status = (wrapped.*entry)(arguments...);
    } else {
      std::tuple all(arguments...);
      cl_int* hostStatus = std::exchange(std::get<sizeof...(Arguments) - 1>(all), &status);
      Result result = std::apply(wrapped.*entry, all);
      if (hostStatus != nullptr) *hostStatus = status;
      return result;
    }
  }

  static Result CL_API_CALL run(Arguments... arguments) {
    Call call(name, makes);
    bool hasBegun = false;
    unnoticed([&] {
      (call.take(arguments), ...);
      call.begin(callWithFirst(suspect, arguments...));
      hasBegun = true;
    });
    cl_int status = CL_SUCCESS;
    Result result = forward(status, arguments...);
    unnoticed([&] {
      if (hasBegun && status != CL_SUCCESS) {
        call.failed(status, [&] { return explain(status, result, arguments...); });
      } else if (hasBegun) {
        void* made = nullptr;
        if constexpr (kindOf<Result> != ObjectKind::None) made = result;
        call.succeeded(made);
        callWithFirst(after, result, arguments...);
      }
    });
    return result;
  }

  /// The log of a failed link is in the program that it returns.
  static Cause explain(cl_int status, Result result, Arguments... arguments) {
    if constexpr (std::is_same_v<decltype(why), decltype(&whyNotLinked)>) {
      const std::tuple all(arguments...);
      return why(status, result, std::get<4>(all), std::get<5>(all));
    } else {
      return callWithFirst(why, status, arguments...);
    }
  }
};

template <auto entry, auto why = noCause, auto after = noNote, auto suspect = noCause>
void watch(cl_icd_dispatch& table, std::string_view name, ObjectKind makes = ObjectKind::None) {
  using Function = std::remove_reference_t<decltype(table.*entry)>;
  using Wrapper = Watched<entry, why, after, suspect, Function>;
  using Result = typename decltype(std::function(table.*entry))::result_type;
  Wrapper::name = name;
  Wrapper::makes = makes == ObjectKind::None ? kindOf<Result> : makes;
  if (table.*entry != nullptr) table.*entry = Wrapper::run;
}

/// The hooks of a clGet…Info, whose `Subject` is what it takes before the name of the query.
template <auto entry, typename... Subject>
struct InfoQuery {
  static Cause why(cl_int, Subject... subject, cl_uint query, size_t room, void* answer) {
    return whyNoAnswer(query, room, answer,
                       [&](size_t* size) { return (next->*entry)(subject..., query, 0, nullptr, size); });
  }
  static void after(cl_int, Subject..., cl_uint query, size_t, void* answer) { afterAnswer(query, answer); }
};

// Only the preprocessor can give both a member and its name.
// NOLINTBEGIN(cppcoreguidelines-macro-usage, bugprone-macro-parentheses)
#define WATCH(call, ...) watch<&cl_icd_dispatch::call __VA_OPT__(, ) __VA_ARGS__>(table, #call)
#define WATCH_LIST(call, kind, ...) watch<&cl_icd_dispatch::call, __VA_ARGS__>(table, #call, ObjectKind::kind)
#define WATCH_INFO(call, ...)                                      \
  WATCH(call, InfoQuery<&cl_icd_dispatch::call, __VA_ARGS__>::why, \
        InfoQuery<&cl_icd_dispatch::call, __VA_ARGS__>::after)
// NOLINTEND(cppcoreguidelines-macro-usage, bugprone-macro-parentheses)

void watchSetup(cl_icd_dispatch& table) {
  WATCH_LIST(clGetPlatformIDs, Platform, whyNoPlatforms, afterPlatforms);
  WATCH_LIST(clGetDeviceIDs, Device, whyNoDevices, afterDevices);
  WATCH(clCreateSubDevices);
  WATCH(clCreateContext, whyNoContext, afterContext);
  WATCH(clCreateContextFromType, whyNoContextOfType, afterContext);
  WATCH(clCreateCommandQueue, whyNoQueue, afterQueue);
  WATCH(clCreateCommandQueueWithProperties, whyNoQueueWithProperties, afterQueue);
  WATCH(clCreateSampler);
  WATCH(clCreateSamplerWithProperties);
}

void watchQueries(cl_icd_dispatch& table) {
  WATCH_INFO(clGetPlatformInfo, cl_platform_id);
  WATCH_INFO(clGetDeviceInfo, cl_device_id);
  WATCH_INFO(clGetContextInfo, cl_context);
  WATCH_INFO(clGetCommandQueueInfo, cl_command_queue);
  WATCH_INFO(clGetMemObjectInfo, cl_mem);
  WATCH_INFO(clGetImageInfo, cl_mem);
  WATCH_INFO(clGetProgramInfo, cl_program);
  WATCH_INFO(clGetProgramBuildInfo, cl_program, cl_device_id);
  WATCH_INFO(clGetKernelInfo, cl_kernel);
  WATCH_INFO(clGetKernelWorkGroupInfo, cl_kernel, cl_device_id);
  WATCH_INFO(clGetEventInfo, cl_event);
  WATCH(clGetEventProfilingInfo, whyNoTimes);
}

void watchReferences(cl_icd_dispatch& table) {
  WATCH(clRetainContext);
  WATCH(clReleaseContext);
  WATCH(clRetainCommandQueue);
  WATCH(clReleaseCommandQueue);
  WATCH(clRetainMemObject);
  WATCH(clReleaseMemObject, noCause, afterBufferRelease);
  WATCH(clRetainSampler);
  WATCH(clReleaseSampler);
  WATCH(clRetainProgram);
  WATCH(clReleaseProgram);
  WATCH(clRetainKernel);
  WATCH(clReleaseKernel);
  WATCH(clRetainEvent);
  WATCH(clReleaseEvent);
}

void watchKernels(cl_icd_dispatch& table) {
  WATCH(clCreateProgramWithSource, whyNoProgram, afterSource);
  WATCH(clCreateProgramWithBinary, whyNoBinary);
  WATCH(clCreateProgramWithIL, whyNoBinary);
  WATCH(clCreateProgramWithBuiltInKernels);
  WATCH(clBuildProgram, whyNotBuilt, afterBuild, suspectBuild);
  WATCH(clCompileProgram, whyNotBuilt, afterCompile, suspectBuild);
  WATCH(clLinkProgram, whyNotLinked);
  WATCH(clCreateKernel, whyNoKernel, afterKernel);
  WATCH_LIST(clCreateKernelsInProgram, Kernel, whyNoKernels, afterKernels);
  WATCH(clCloneKernel, noCause, afterClone);
  WATCH(clSetKernelArg, whyNotSet, afterArgument, suspectArgument);
  WATCH(clSetKernelArgSVMPointer, noCause, afterPointerArgument);
  WATCH(clSetKernelExecInfo);
  WATCH(clEnqueueNDRangeKernel, whyNotLaunched, afterLaunch, suspectLaunch);
  WATCH(clEnqueueTask, whyNoTask, afterTask, suspectLaunch);
}

void watchMemory(cl_icd_dispatch& table) {
  WATCH(clCreateBuffer, whyNoBuffer, afterBuffer);
  WATCH(clCreateBufferWithProperties);
  WATCH(clCreateSubBuffer, whyNoSubBuffer, afterOtherMemory);
  WATCH(clCreateImage, whyNoImage, afterOtherMemory);
  WATCH(clCreateImage2D, whyNoImage2D, afterOtherMemory);
  WATCH(clCreateImage3D, noCause, afterOtherMemory);
  WATCH(clCreateImageWithProperties);
  WATCH(clCreatePipe);
  WATCH(clCreateFromGLBuffer);
  WATCH(clCreateFromGLTexture);
  WATCH(clEnqueueAcquireGLObjects);
  WATCH(clEnqueueReleaseGLObjects);
  WATCH(clEnqueueReadBuffer, whyNotRead);
  WATCH(clEnqueueWriteBuffer, whyNotWritten, afterWrite);
  WATCH(clEnqueueCopyBuffer, whyNotCopied, afterOtherWrite);
  WATCH(clEnqueueFillBuffer, whyNotFilled, afterOtherWrite);
  WATCH(clEnqueueMapBuffer, whyNotMapped, afterOtherWrite);
  WATCH(clEnqueueUnmapMemObject, whyNotUnmapped);
  WATCH(clEnqueueReadBufferRect);
  WATCH(clEnqueueWriteBufferRect, noCause, afterOtherWrite);
  WATCH(clEnqueueCopyBufferRect, noCause, afterOtherWrite);
  WATCH(clEnqueueReadImage, whyNoPixels);
  WATCH(clEnqueueWriteImage, whyNoPixels);
  WATCH(clEnqueueCopyImage);
  WATCH(clEnqueueFillImage);
  WATCH(clEnqueueMapImage);
  WATCH(clEnqueueCopyImageToBuffer);
  WATCH(clEnqueueCopyBufferToImage);
  WATCH(clEnqueueMigrateMemObjects);
  WATCH(clEnqueueSVMFree);
  WATCH(clEnqueueSVMMemcpy);
  WATCH(clEnqueueSVMMemFill);
  WATCH(clEnqueueSVMMap);
  WATCH(clEnqueueSVMUnmap);
}

void watchEvents(cl_icd_dispatch& table) {
  WATCH(clFlush);
  WATCH(clFinish);
  WATCH(clWaitForEvents);
  WATCH(clCreateUserEvent);
  WATCH(clSetUserEventStatus);
  WATCH(clSetEventCallback);
  WATCH(clEnqueueMarker);
  WATCH(clEnqueueMarkerWithWaitList);
  WATCH(clEnqueueBarrier);
  WATCH(clEnqueueBarrierWithWaitList);
  WATCH(clEnqueueWaitForEvents);
}

}  // namespace

void watchCalls(cl_icd_dispatch& table) {
  wrapped = table;
  watchSetup(table);
  watchQueries(table);
  watchReferences(table);
  watchKernels(table);
  watchMemory(table);
  watchEvents(table);
}

}  // namespace oclsp::layer
