// What a worker is asked to build, and each way in which that can end.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/fields.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "driver/code/listing.hpp"

namespace oclsp {

struct EmbeddedHeader {
  /// Flat and generated, such as "oclsp_2.h".
  std::string name;
  TextPtr text;
  OCLSP_SERIALIZED(name, text)
};

/// Self-contained: it names no path, so a worker needs no shared file system.
struct UnitSource {
  TextPtr main;
  std::vector<EmbeddedHeader> headers;
  std::string options;
  /// The compiler will look for a header that is not among these, and may find one on its own machine. Only
  /// the cache needs to know.
  bool leavesIncludes = false;
  OCLSP_SERIALIZED(main, headers, options)
};

enum class BuildKind {
  /// clCompileProgram on the one unit.
  Compile,
  /// clCompileProgram on each unit and, if all succeed, clLinkProgram.
  Link,
  /// clBuildProgram on the one unit, which has no headers.
  Build,
};

struct CodeRequest {
  /// The options ask for line tables, which may change the code.
  bool withLines = false;
  /// Give NVIDIA's PTX even where SASS can be made of it.
  bool keepsPtx = false;
  bool operator==(const CodeRequest&) const = default;
  OCLSP_SERIALIZED(withLines, keepsPtx)
};

struct BuildRequest {
  BuildKind kind = BuildKind::Compile;
  std::vector<UnitSource> units;
  std::string linkOptions;
  /// Link with -create-library. A library has no kernels to query.
  bool library = false;
  std::chrono::milliseconds timeout = limits::defaultBuildTime;
  /// Create the kernels and ask for their figures, unless that would run some of the program's code.
  bool measureKernels = false;
  /// The user trusts the sources, so kernels are created even if the worker cannot tell whether that would
  /// run code.
  bool trusted = false;
  /// Give the generated code. Only for a device that `givesCode`, and for units that have no headers.
  std::optional<CodeRequest> code;
  OCLSP_SERIALIZED(kind, units, linkOptions, library, timeout, measureKernels, trusted, code)
};

struct StepResult {
  /// An OpenCL status; 0 is success.
  int status = 0;
  /// Raw bytes, maybe not UTF-8.
  std::string log;
  OCLSP_SERIALIZED(status, log)
};

struct KernelArgument {
  std::string name;
  /// As the driver spells it, such as "float4*".
  std::string type;
  /// "global", "local", "constant" or "private".
  std::string addressSpace;
  /// Such as "const restrict" or "read_only".
  std::string qualifiers;
  OCLSP_SERIALIZED(name, type, addressSpace, qualifiers)
};

/// How many sub-groups of a kernel a part of the GPU can hold at once.
struct Occupancy {
  uint64_t held = 0;
  uint64_t most = 0;
  /// Such as "waves per SIMD".
  std::string unit;
  /// What keeps it below the most, such as "registers". Empty if nothing does.
  std::string limit;
  OCLSP_SERIALIZED(held, most, unit, limit)
};

struct KernelFacts {
  std::string name;
  uint64_t localBytes = 0;
  uint64_t privateBytes = 0;
  /// Zero if it is not known.
  uint64_t maxWorkGroupSize = 0;
  uint64_t preferredMultiple = 0;
  /// Zeros without reqd_work_group_size.
  std::array<uint64_t, 3> requiredWorkGroupSize{};
  uint64_t argumentCount = 0;
  /// Empty where the driver does not tell.
  std::vector<KernelArgument> arguments;
  std::optional<uint64_t> registers;
  std::optional<uint64_t> spillBytes;
  /// These three are AMD's, where `registers` are the vector registers.
  std::optional<uint64_t> scalarRegisters;
  std::optional<uint64_t> spilledRegisters;
  std::optional<uint64_t> spilledScalarRegisters;
  /// For each work-item, but on Intel's GPUs for each sub-group. The spills are a part of it.
  std::optional<uint64_t> scratchBytes;
  std::optional<uint64_t> simdWidth;
  std::optional<Occupancy> occupancy;
  /// Why nothing is known but the name, as a clause. Empty if the kernel was measured.
  std::string unmeasured;
  /// The OpenCL status with which creating the kernel failed, or 0.
  int creationStatus = 0;
  OCLSP_SERIALIZED(name, localBytes, privateBytes, maxWorkGroupSize, preferredMultiple, requiredWorkGroupSize,
                   argumentCount, arguments, registers, spillBytes, scalarRegisters, spilledRegisters,
                   spilledScalarRegisters, scratchBytes, simdWidth, occupancy, unmeasured, creationStatus)
};

struct Finished {
  /// The result of clLinkProgram or clBuildProgram, if it was reached.
  std::optional<StepResult> link;
  /// A kernel's name is empty if an OpenCL 1.1 driver could tell it only by creating the kernel.
  std::vector<KernelFacts> kernels;
  CodeListing code;
  /// As in `Device`, of the worker that built it.
  std::string fingerprint;
  OCLSP_SERIALIZED(link, kernels, code, fingerprint)
};

/// The worker died while it was building.
struct Crashed {
  /// Such as "was killed by SIGSEGV", "exited with status 1" or "used more than 8 GiB of memory".
  std::string cause;
  std::string lastOutput;
};

struct TimedOut {
  std::chrono::milliseconds limit;
};

/// The build could not begin or go on, through no fault of the source.
struct Unavailable {
  /// Whole sentences that say what to do.
  std::string reason;
};

struct BuildOutcome {
  /// The compiles that finished, in the order of the units, also when something went wrong later.
  std::vector<StepResult> compiles;
  std::variant<Finished, Crashed, TimedOut, Unavailable> end;
  /// Time inside the driver.
  std::chrono::microseconds elapsed{};
  /// It is that of an earlier build, and so is the time.
  bool cached = false;

  /// The compiles, and then the link if one finished.
  std::vector<StepResult> steps() const {
    std::vector<StepResult> all = compiles;
    const auto* finished = std::get_if<Finished>(&end);
    if (finished != nullptr && finished->link) all.push_back(*finished->link);
    return all;
  }
};

}  // namespace oclsp
