// What the layer says about the host's calls.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/fields.hpp"
#include "base/os/injected.hpp"

namespace oclsp {

struct CallSite {
  /// Innermost first.
  std::vector<StackFrame> stack;
  /// The working directory.
  std::string folder;
  OCLSP_SERIALIZED(stack, folder)
};

struct SourceCall {
  CallSite site;
  /// The host gave the length of the last string, which therefore need not end in a NUL.
  bool isCounted = false;
  OCLSP_SERIALIZED(site, isCounted)
};

enum class ArgumentValue {
  Unset,
  /// `arg_value` is NULL, as for local memory.
  Missing,
  /// `arg_value` is too small a number to be an address.
  NoAddress,
  /// `arg_value` is itself a buffer, and not the address of one.
  BareBuffer,
  Buffer,
  ReleasedBuffer,
  /// Bytes that have the size of a handle, and are neither zero nor any object that the layer knows.
  NoObject,
  Bytes,
};

struct GivenArgument {
  uint32_t index = 0;
  ArgumentValue value = ArgumentValue::Unset;
  /// The size that the host gave with it.
  uint64_t size = 0;
  /// Of a buffer that a kernel is launched with.
  uint64_t bufferBytes = 0;
  /// The parameter as the driver describes it, such as "global float*" and "out". Often it does not.
  std::string type;
  std::string name;
  OCLSP_SERIALIZED(index, value, size, bufferBytes, type, name)
};

struct KernelLaunch {
  CallSite site;
  std::string kernel;
  /// Such as "1024 x 768". The second is empty if the driver chooses.
  std::string globalSize;
  std::string localSize;
  /// Only on Oclgrind.
  std::vector<GivenArgument> arguments;
  OCLSP_SERIALIZED(site, kernel, globalSize, localSize, arguments)
};

enum class FaultTopic { Other, NoDevice, Build, KernelName, Argument, WorkSize };

struct CallFault {
  std::string call;
  int32_t status = 0;
  FaultTopic topic = FaultTopic::Other;
  /// A clause. Empty if the layer knows no more than the status says, or if the words need the source.
  std::string cause;
  /// It harms nothing, as when NULL is released.
  bool isHarmless = false;
  /// Of a suspect call: it breaks a rule of OpenCL even if this driver takes it.
  bool isCertain = false;
  CallSite site;
  /// The handle of the program that it is about.
  std::optional<uint64_t> program;
  /// The kernel that it is about, or the name that was asked for.
  std::string kernel;
  /// The kernels that the program has, if one was not found.
  std::vector<std::string> kernelNames;
  /// The one that was refused, or those that are unset.
  std::vector<GivenArgument> arguments;
  std::optional<std::string> log;
  OCLSP_SERIALIZED(call, status, topic, cause, isHarmless, isCertain, site, program, kernel, kernelNames,
                   arguments, log)
};

}  // namespace oclsp
