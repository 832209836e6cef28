// What the vendors' offline compilers have in common.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "driver/wire/messages.hpp"

namespace oclsp {

/// The compiler cannot be loaded or used, through no fault of the source. The message is a clause.
struct CompilerUnusable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A unit after the front end.
struct CompiledModule {
  StepResult result;
  /// LLVM bitcode or SPIR-V.
  std::string module;
  std::string options;
};

/// Any of these functions, and the constructor, may throw `CompilerUnusable`.
class OfflineCompiler {
 public:
  virtual ~OfflineCompiler() = default;

  /// The library that was loaded, and its targets as the devices of one platform.
  virtual wire::DriverLoaded describe() = 0;
  /// `target` is one of those, without its vendor.
  virtual void open(const std::string& target) = 0;

  /// All headers have their texts. `forLink` is false if the module will not be used.
  virtual CompiledModule compile(const UnitSource& unit, bool forLink) = 0;
  /// Links the modules and, unless that makes a library, generates their code.
  virtual Finished link(std::span<const CompiledModule> modules, const BuildRequest& request) = 0;
};

/// The OpenCL statuses that a driver would give.
inline constexpr int compileFailure = -15;
inline constexpr int linkFailure = -17;

/// What is known of a target without its hardware. Zero leaves a limit out.
struct TargetFacts {
  std::string name;
  std::string_view products;
  std::string_view vendor;
  /// Such as "comgr 2.4, LLVM 15.0.6".
  std::string compiler;
  /// Of OpenCL C, as 120, in rising order.
  std::vector<int> languageVersions;
  uint64_t localBytes = 0;
  uint64_t workGroupSize = 0;
};

wire::ListedDevice listedTarget(const TargetFacts& target);

/// Loads `chosen`, which may also be the folder of one of `usual`. If it is empty, loads the first of those
/// that can be loaded. Returns the name that was loaded.
std::string loadFirstOf(const std::string& chosen, const std::vector<std::string>& usual);

/// Loads a library, and from its own folder those that it needs and that the system does not find. So a
/// package that is only unpacked works too. Returns why it cannot, or nothing.
std::string loadWithNeighbours(const std::string& library);

}  // namespace oclsp
