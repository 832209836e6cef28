#include "driver/record/call.hpp"

#include <array>
#include <atomic>

#include <fmt/format.h>

#include "driver/record/causes.hpp"
#include "driver/record/queries.hpp"

namespace oclsp::layer {
namespace {

struct KindWords {
  const char* noun;
  const char* type;
  cl_int invalid;
};

/// In the order of `ObjectKind`.
constexpr auto kindWords = std::to_array<KindWords>({
    {"platform", "cl_platform_id", CL_INVALID_PLATFORM},
    {"device", "cl_device_id", CL_INVALID_DEVICE},
    {"context", "cl_context", CL_INVALID_CONTEXT},
    {"queue", "cl_command_queue", CL_INVALID_COMMAND_QUEUE},
    {"buffer", "cl_mem", CL_INVALID_MEM_OBJECT},
    {"sampler", "cl_sampler", CL_INVALID_SAMPLER},
    {"program", "cl_program", CL_INVALID_PROGRAM},
    {"kernel", "cl_kernel", CL_INVALID_KERNEL},
    {"event", "cl_event", CL_INVALID_EVENT},
});

const KindWords& wordsFor(ObjectKind kind) {
  return kindWords.at(static_cast<size_t>(kind));
}

/// Once a device has faulted, each later call that waits for it fails in one of these ways.
bool tellsOfDeviceFault(cl_int status) {
  constexpr cl_int nvidiaIllegalAccess = -9999;
  return status == CL_OUT_OF_RESOURCES || status == CL_INVALID_COMMAND_QUEUE ||
         status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST || status == nvidiaIllegalAccess;
}

std::atomic<FaultId> deviceFault = 0;

cl_context contextOf(Handle handle) {
  switch (handle.kind) {
    case ObjectKind::Context:
      return static_cast<cl_context>(handle.address);
    case ObjectKind::Queue:
      return queryValue<cl_context>(next->clGetCommandQueueInfo,
                                    static_cast<cl_command_queue>(handle.address), CL_QUEUE_CONTEXT);
    case ObjectKind::Memory:
      return queryValue<cl_context>(next->clGetMemObjectInfo, static_cast<cl_mem>(handle.address),
                                    CL_MEM_CONTEXT);
    case ObjectKind::Program:
      return queryValue<cl_context>(next->clGetProgramInfo, static_cast<cl_program>(handle.address),
                                    CL_PROGRAM_CONTEXT);
    case ObjectKind::Kernel:
      return queryValue<cl_context>(next->clGetKernelInfo, static_cast<cl_kernel>(handle.address),
                                    CL_KERNEL_CONTEXT);
    case ObjectKind::Event:
      return queryValue<cl_context>(next->clGetEventInfo, static_cast<cl_event>(handle.address),
                                    CL_EVENT_CONTEXT);
    default:
      return nullptr;
  }
}

}  // namespace

void Call::takeList(ObjectKind kind, bool hasList) {
  if (!mistake_.empty() || hasList == (lastCount_ > 0)) return;
  mistake_ = fmt::format(
      "the count of {0}s is {1}, but the list of {0}s is {2}NULL. Pass a list with its "
      "length{3}",
      wordsFor(kind).noun, lastCount_, hasList ? "not " : "",
      name_ == "clCreateContext" || name_ == "clWaitForEvents" ? "" : ", or 0 and NULL");
}

void Call::takeDataWithoutCallback() {
  if (mistake_.empty())
    mistake_ = "user_data is given, but the callback that would get it is NULL. Pass NULL for both";
}

Cause Call::blameHandle(size_t index) const {
  const ObjectKind kind = handles_[index].kind;
  const KindWords& words = wordsFor(kind);
  if (liveness_[index] == Liveness::Released) {
    return because(fmt::format(name_.starts_with("clRelease")
                                   ? fmt::runtime("the {} has been released already")
                                   : fmt::runtime("the {} is used after the host has released it"),
                               words.noun));
  }
  if (const FaultId lack = faults::lackOf(kind)) return {.follows = lack};
  if (liveness_[index] == Liveness::Unknown) {
    return because(
        fmt::format("the {} is not one that OpenCL has given the host. The {} may be uninitialised, "
                    "or hold something else",
                    words.noun, words.type));
  }
  Cause cause = because(fmt::format("the {} is NULL", words.noun));
  cause.fault.isHarmless = name_.starts_with("clRelease");
  // Some loaders take NULL for their first platform, and hosts try whether this one does.
  cause.isProbe = kind == ObjectKind::Platform && isQuery();
  return cause;
}

void Call::begin(Cause suspicion) {
  for (const Handle handle : handles_) liveness_.push_back(objects::livenessOf(handle));
  for (size_t index = handles_.size(); index-- > 0;) {
    if (liveness_[index] == Liveness::Unknown || liveness_[index] == Liveness::Released)
      suspicion = blameHandle(index);
  }
  if (!mistake_.empty()) suspicion = {.fault = {.cause = mistake_, .isCertain = true}};
  suspicion.fault.call = name_;
  if (suspicion.follows != 0) {
    faults::report(std::move(suspicion));
  } else if (suspicion.isKnown()) {
    suspect_ = faults::suspect(std::move(suspicion.fault));
  }
  // Afterwards, the address may already be that of another thread's new object. Devices live on.
  if (name_.starts_with("clRelease") && handles_.front().kind != ObjectKind::Device)
    objects::release(handles_.front());
}

void Call::succeeded(void* made) {
  faults::returned(suspect_, true);
  if (name_.starts_with("clRetain")) objects::retain(handles_.front());
  for (size_t index = 0; index < handles_.size(); ++index) {
    if (liveness_[index] == Liveness::Unknown && !name_.starts_with("clRelease"))
      objects::adopt(handles_[index]);
  }
  if (made != nullptr) objects::add({makes_, made});
  if (event_ != nullptr && *event_ != nullptr) objects::add(handleOf(*event_));
}

Cause Call::causeInHandles(cl_int status) const {
  for (size_t index = 0; index < handles_.size(); ++index) {
    if (liveness_[index] == Liveness::Alive) continue;
    const ObjectKind kind = handles_[index].kind;
    if (status == wordsFor(kind).invalid ||
        (kind == ObjectKind::Event && status == CL_INVALID_EVENT_WAIT_LIST))
      return blameHandle(index);
    // Drivers differ in the status that they give for what a failed call has left behind.
    const bool mayBeNull = kind == ObjectKind::Platform || (kind == ObjectKind::Device && isQuery());
    if (mayBeNull && liveness_[index] == Liveness::Null) continue;
    if (Cause cause = blameHandle(index); cause.follows != 0 || liveness_[index] != Liveness::Unknown)
      return cause;
  }
  return {};
}

Cause Call::causeInContexts() const {
  const Handle* first = nullptr;
  for (const Handle& handle : handles_) {
    if (handle.address == nullptr || contextOf(handle) == nullptr) continue;
    if (first == nullptr) first = &handle;
    if (contextOf(handle) == contextOf(*first)) continue;
    return because(fmt::format("the {} and the {} belong to different contexts. Make both in the same one",
                               wordsFor(first->kind).noun, wordsFor(handle.kind).noun));
  }
  return {};
}

Cause Call::causeOf(cl_int status, const std::function<Cause()>& explain) const {
  // PoCL 3.1 returns a context even where it finds no device, and that fails in many ways.
  const FaultId noContext =
      hasMadeContext() || makes_ <= ObjectKind::Context ? 0 : faults::lackOf(ObjectKind::Context);
  if (noContext != 0 && !isQuery()) return {.follows = noContext};
  Cause cause = causeInHandles(status);
  if (cause.follows != 0) return cause;
  if (!mistake_.empty()) cause = because(mistake_);
  if (cause.isKnown()) return cause;
  const bool canAsk =
      std::ranges::count(liveness_, Liveness::Unknown) == 0 && !name_.starts_with("clRelease");
  if (canAsk && status == CL_INVALID_CONTEXT) cause = causeInContexts();
  if (canAsk && !cause.isKnown()) cause = explain();
  if (cause.isKnown()) return cause;
  cause.isProbe = isQuery();
  if (!cause.isProbe && tellsOfDeviceFault(status) && hasLaunchedKernel()) {
    cause.follows = deviceFault;
    cause.fault.cause =
        "the device has run out of resources, or an earlier command has failed on it. Often a kernel has "
        "gone out of bounds, which `oclsp diagnose --sanitize` finds";
    cause.blame = [](FaultId id) { deviceFault = id; };
  }
  return cause;
}

void Call::failed(cl_int status, const std::function<Cause()>& explain) {
  Cause cause = causeOf(status, explain);
  cause.fault.call = name_;
  cause.fault.status = status;
  if (!cause.isProbe) {
    if (cause.goal.empty() && makes_ == ObjectKind::Context) cause.goal = deviceGoal;
    const FaultId id = faults::report(std::move(cause));
    if (makes_ != ObjectKind::None) faults::setLackOf(makes_, id);
    if (event_ != nullptr) faults::setLackOf(ObjectKind::Event, id);
    if (name_ == "clBuildProgram" || name_ == "clCompileProgram")
      objects::update(handles_.front(), [&](ObjectFacts& program) { program.buildFault = id; });
  }
  faults::returned(suspect_, false);
}

}  // namespace oclsp::layer
