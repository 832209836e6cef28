#include "lsp/record/diagnose/kernel_faults.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/edit_distance.hpp"
#include "base/strings.hpp"
#include "lsp/check/limits/argument_sizes.hpp"
#include "lsp/workspace/launches/kernel_signatures.hpp"

namespace oclsp {
namespace {

constexpr uint64_t bytesOfHandle = sizeof(void*);

std::optional<SignatureParameter> writtenParameter(const CallFault& fault, size_t index,
                                                   std::span<const BuiltSource* const> sources) {
  for (const BuiltSource* source : sources) {
    const std::optional<FunctionSite> site = source->definitionOf(fault.kernel);
    const SourceFile* file = site ? source->unit->fileAt(site->name.source) : nullptr;
    if (!site || file == nullptr) continue;
    for (const KernelSignature& kernel : kernelSignaturesIn(*file).kernels) {
      if (kernel.span == site->name.span && kernel.parameters && index < kernel.parameters->size())
        return (*kernel.parameters)[index];
    }
  }
  return std::nullopt;
}

/// The driver knows the type behind macros, but the source has the user's spelling.
std::optional<SignatureParameter> parameterOf(const CallFault& fault, const GivenArgument& argument,
                                              std::span<const BuiltSource* const> sources) {
  std::optional<SignatureParameter> written = writtenParameter(fault, argument.index, sources);
  if (argument.name.empty()) return written;
  return SignatureParameter{written ? written->spelling : argument.type + " " + argument.name,
                            argument.type.ends_with('*') ? "" : argument.type,
                            argument.type.starts_with("local ")};
}

std::string misfitOfHandle(const GivenArgument& given, const char* type) {
  using enum ArgumentValue;
  if (given.value == BareBuffer)
    return "needs the address of the cl_mem, but the host passes the cl_mem itself. Add &";
  if (given.value == ReleasedBuffer) return "is a buffer that the host has released";
  if (given.value == Missing && given.size != bytesOfHandle)
    return fmt::format("takes a {}, but the host gives only a size, as for local memory", type);
  if (given.size != bytesOfHandle) {
    return fmt::format(
        "takes a {} of {} bytes, but the host gives it {}. Pass the address of the {} with its own size",
        type, bytesOfHandle, counted(given.size, "byte"), type);
  }
  if (given.value == Missing) return fmt::format("takes a {}, but the host gives it NULL", type);
  if (given.value == Buffer) return "does not take this kind of memory object";
  return fmt::format(
      "takes a {}, but the host gives it something else, such as a number or a pointer to its own memory",
      type);
}

std::string misfitOfValue(const GivenArgument& given, const std::string& type) {
  using enum ArgumentValue;
  if (given.value == Missing) return "takes a value, but the host gives it NULL";
  if (given.value == Buffer || given.value == BareBuffer)
    return "takes a value, but the host gives it a buffer";
  const std::optional<NumericType> numeric = numericTypeNamed(type);
  if (!numeric) {
    return fmt::format("does not take the {} that the host gives it. '{}' has another size on the device",
                       counted(given.size, "byte"), type);
  }
  if (numeric->bytes() == given.size) return "does not take the value that the host gives it";
  return fmt::format("takes {}, but the host gives it {}{}", counted(numeric->bytes(), "byte"),
                     counted(given.size, "byte"),
                     numeric->width == 3 ? ". A vector of three has the size of four" : "");
}

/// What follows "argument 1 of 'k'".
std::string misfitOf(const GivenArgument& given, const std::optional<SignatureParameter>& parameter,
                     bool hasFailed) {
  using enum ArgumentValue;
  if (given.value == NoAddress) return "needs the address of its value, but the host passes the value itself";
  if (parameter && parameter->isLocal) {
    return given.value == Missing
               ? fmt::format("is local memory, and cannot have {}", counted(given.size, "byte"))
               : "is local memory, so it takes a size and NULL, but the host gives it a value";
  }
  const bool isMemory = parameter && (parameter->type.empty() || parameter->type.starts_with("image"));
  if (isMemory || given.value == BareBuffer || (given.value == ReleasedBuffer && given.size == 0))
    return misfitOfHandle(given, "cl_mem");
  if (!hasFailed) return "";
  if (!parameter)
    return fmt::format("does not take the {} that the host gives it", counted(given.size, "byte"));
  return parameter->type == "sampler_t" ? misfitOfHandle(given, "cl_sampler")
                                        : misfitOfValue(given, parameter->type);
}

}  // namespace

std::optional<Note> definitionNote(std::string_view kernel, std::span<const BuiltSource* const> sources) {
  for (const BuiltSource* source : sources) {
    const std::optional<FunctionSite> site = source->definitionOf(kernel);
    if (const auto at = site ? source->originOf(site->name) : std::nullopt)
      return Note{at, fmt::format("'{}' is defined here", kernel)};
  }
  return std::nullopt;
}

UnknownKernel unknownKernel(const CallFault& fault, std::span<const BuiltSource* const> sources) {
  if (std::ranges::count(fault.kernelNames, fault.kernel) > 0) {
    return {fmt::format(
                "the program has the kernel '{}', but the driver cannot create it. It may call a function "
                "that is not defined, or one that this driver lacks",
                fault.kernel),
            fault.kernel};
  }
  const std::string opening = fmt::format("no kernel is named '{}'", oneLine(fault.kernel));
  for (const BuiltSource* source : sources) {
    const std::optional<FunctionSite> site = source->definitionOf(fault.kernel);
    if (!site) continue;
    return {
        opening + (site->isKernel ? ". The source has one, but an #if leaves it out with these build options"
                                  : ". The function of that name lacks the qualifier 'kernel'"),
        fault.kernel};
  }
  if (fault.kernelNames.empty()) return {opening + ", and the program has no kernels"};
  const std::string nearest = nearestName(fault.kernel, fault.kernelNames);
  const auto quoted = collect(fault.kernelNames, [](const std::string& name) { return "'" + name + "'"; });
  return {fmt::format("{}; did you mean '{}'?{}", opening, nearest,
                      quoted.size() > 1 ? " The program has " + shortList(quoted) : ""),
          nearest};
}

std::string argumentCause(const HostFault& fault, std::span<const BuiltSource* const> sources) {
  const CallFault& call = fault.call;
  if (call.arguments.empty()) return "";
  const auto named = [&](const GivenArgument& argument) {
    const std::optional<SignatureParameter> parameter = parameterOf(call, argument, sources);
    return std::to_string(argument.index) + (parameter ? fmt::format(" ('{}')", parameter->spelling) : "");
  };
  const GivenArgument& first = call.arguments.front();
  if (first.value == ArgumentValue::Unset) {
    const bool isOne = call.arguments.size() == 1;
    return fmt::format("argument{} {} of the kernel '{}' {} not set", isOne ? "" : "s",
                       shortList(collect(call.arguments, named)), call.kernel, isOne ? "is" : "are");
  }
  const std::string misfit = misfitOf(first, parameterOf(call, first, sources), fault.end == CallEnd::Failed);
  return misfit.empty() ? ""
                        : fmt::format("argument {} of the kernel '{}' {}", named(first), call.kernel, misfit);
}

}  // namespace oclsp
