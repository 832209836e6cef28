#include "lsp/check/limits/limit_checks.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/check/limits/argument_sizes.hpp"

namespace oclsp {
namespace {

/// Two amounts that are close would read alike without the exact figure.
std::string exactBytes(uint64_t bytes) {
  return bytes < 1024 ? readableBytes(bytes) : fmt::format("{} ({} bytes)", readableBytes(bytes), bytes);
}

class LimitCheck {
 public:
  LimitCheck(const KernelReport& kernel, const Device& device)
      : kernel_(kernel), facts_(kernel.facts), device_(device) {}

  std::vector<Diagnostic> run(uint64_t userTypeBytes) && {
    checkCreation();
    checkLocalMemory();
    checkWorkGroup();
    checkConstantArguments();
    checkArgumentBytes(userTypeBytes);
    checkSpills();
    return std::move(found_);
  }

 private:
  /// Zero stands for a limit that the device does not give.
  uint64_t limit(std::string_view property) const { return device_.number(property).value_or(0); }
  static bool exceeds(uint64_t used, uint64_t allowed) { return allowed != 0 && used > allowed; }

  void report(Severity severity, const std::string& predicate) {
    found_.push_back({.kind = DiagnosticKind::Limit,
                      .severity = severity,
                      .location = kernel_.location,
                      .message = facts_.name.empty()
                                     ? "a kernel " + predicate
                                     : fmt::format("kernel '{}' {}", printable(facts_.name), predicate),
                      .symbol = facts_.name});
  }

  /// Other devices refuse such a kernel, and these may, so it is still worth a word.
  void reportArgumentLimit(const std::string& predicate) {
    const std::string maker = shortPlatformName(device_.platform);
    if (maker != "AMD" && maker != "PoCL") return report(Severity::Error, predicate);
    report(Severity::Warning, predicate + " (this driver is not known to enforce the limit)");
  }

  void checkCreation() {
    constexpr int outOfResources = -5;
    if (facts_.creationStatus == 0) return;
    report(Severity::Error,
           fmt::format("builds, but {}{}", facts_.unmeasured,
                       facts_.creationStatus == outOfResources
                           ? "; it probably needs more private or local memory than the device has"
                           : ", as it will in the host"));
  }

  void checkLocalMemory() {
    const uint64_t allowed = limit("CL_DEVICE_LOCAL_MEM_SIZE");
    const uint64_t bytes = facts_.localBytes / (doublesLocalMemory(device_) ? 2 : 1);
    if (!exceeds(bytes, allowed)) return;
    const std::string used = fmt::format("uses {} of local memory", exactBytes(bytes));
    if (!device_.isNvidia()) {
      return report(Severity::Error,
                    fmt::format("{}, but the device allows {}; make its local arrays smaller", used,
                                exactBytes(allowed)));
    }
    // NVIDIA 580 adds one aligned element of its own to the kernel's figure. It also reports 48 KiB on a
    // device for which it builds up to 227 KiB, and refuses by itself what really does not fit.
    constexpr uint64_t widestAlignment = 128;
    if (bytes - allowed <= widestAlignment) return;
    report(Severity::Warning, fmt::format("{}, more than the {} that the device reports; the driver built "
                                          "it, but test that it launches",
                                          used, exactBytes(allowed)));
  }

  void checkWorkGroup() {
    const auto [x, y, z] = facts_.requiredWorkGroupSize;
    const uint64_t total = saturatingProduct(saturatingProduct(x, y), z);
    const std::string required = fmt::format("requires a work-group of {}×{}×{}", x, y, z);
    if (const uint64_t allowed = workGroupLimit(device_); exceeds(total, allowed)) {
      return report(Severity::Error,
                    fmt::format("{} = {} work-items, but the device allows {}; lower reqd_work_group_size",
                                required, total, allowed));
    }
    checkDimensions(required);
    if (exceeds(total, facts_.maxWorkGroupSize) && !understatesKernelWorkGroups(device_)) {
      report(Severity::Warning, fmt::format("{} = {} work-items, but the driver allows this kernel {}; lower "
                                            "reqd_work_group_size, or use less private memory",
                                            required, total, facts_.maxWorkGroupSize));
    }
  }

  void checkDimensions(const std::string& required) {
    const auto allowed = device_.numbers("CL_DEVICE_MAX_WORK_ITEM_SIZES");
    const auto& sizes = facts_.requiredWorkGroupSize;
    for (size_t dimension = 0; dimension < std::min(sizes.size(), allowed.size()); ++dimension) {
      if (!exceeds(sizes[dimension], allowed[dimension])) continue;
      report(Severity::Error,
             fmt::format("{}, which is {} work-items in dimension {}, but the device allows {} there; lower "
                         "reqd_work_group_size",
                         required, sizes[dimension], dimension, allowed[dimension]));
    }
  }

  void checkConstantArguments() {
    const auto used = static_cast<uint64_t>(
        std::ranges::count(facts_.arguments, "constant", &KernelArgument::addressSpace));
    if (const uint64_t allowed = limit("CL_DEVICE_MAX_CONSTANT_ARGS"); exceeds(used, allowed)) {
      reportArgumentLimit(fmt::format(
          "has {} constant arguments, but the device allows {}; make some 'global const'", used, allowed));
    }
  }

  void checkArgumentBytes(uint64_t userTypeBytes) {
    const uint64_t used = builtInArgumentBytes(facts_, device_) + userTypeBytes;
    if (const uint64_t allowed = limit("CL_DEVICE_MAX_PARAMETER_SIZE"); exceeds(used, allowed)) {
      reportArgumentLimit(
          fmt::format("takes at least {} of arguments, but the device allows {}; pass some in a buffer",
                      exactBytes(used), exactBytes(allowed)));
    }
  }

  /// Only the compilers whose figures oclsp asks for count. Intel's runtime gives a warning of its own.
  void checkSpills() {
    if (!spills(facts_) || !device_.givesCode()) return;
    const std::string amount = facts_.spilledRegisters ? counted(*facts_.spilledRegisters, "register")
                                                       : readableBytes(*facts_.spillBytes) + " of registers";
    report(
        Severity::Information,
        fmt::format("spills {} to scratch memory; keep fewer values alive at once, or unroll less", amount));
    if (device_.isOffline())
      found_.back().notes.push_back({std::nullopt, "the figure is from " + device_.label()});
    found_.back().code = spillCode;
  }

  const KernelReport& kernel_;
  const KernelFacts& facts_;
  const Device& device_;
  std::vector<Diagnostic> found_;
};

}  // namespace

std::vector<Diagnostic> checkLimits(const KernelReport& kernel, const Device& device,
                                    uint64_t userTypeBytes) {
  return LimitCheck(kernel, device).run(userTypeBytes);
}

// AMD gives its default of 256 as the limit, and a query of its own for what reqd_work_group_size may ask.
uint64_t workGroupLimit(const Device& device) {
  return std::max(device.number("CL_DEVICE_MAX_WORK_GROUP_SIZE").value_or(0),
                  device.number("CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD").value_or(0));
}

bool doublesLocalMemory(const Device& device) {
  return device.platform == "rusticl" && device.text("CL_DRIVER_VERSION").starts_with("22.");
}

bool spills(const KernelFacts& kernel) {
  return kernel.spilledRegisters.value_or(0) > 0 || kernel.spillBytes.value_or(0) > 0;
}

std::string spillAmount(const KernelFacts& kernel) {
  if (kernel.spilledRegisters) return std::to_string(*kernel.spilledRegisters);
  return kernel.spillBytes ? readableBytes(*kernel.spillBytes) : "";
}

bool reportsUnusedLocalByte(const Device& device) {
  return device.isNvidia();
}

bool understatesKernelWorkGroups(const Device& device) {
  return device.isNvidia();
}

}  // namespace oclsp
