#include "lsp/check/limits/nvidia_occupancy.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "lsp/check/limits/argument_sizes.hpp"

namespace oclsp {
namespace {

struct Multiprocessor {
  /// The compute capability, as 86 for 8.6.
  uint64_t capability;
  uint64_t warps;
  uint64_t groups;
  uint64_t localKibibytes;
};

constexpr auto multiprocessors = std::to_array<Multiprocessor>({
    {50, 64, 32, 64},
    {52, 64, 32, 96},
    {60, 64, 32, 64},
    {61, 64, 32, 96},
    {70, 64, 32, 96},
    {75, 32, 16, 64},
    {80, 64, 32, 164},
    {86, 48, 16, 100},
    {89, 48, 24, 100},
    {90, 64, 32, 228},
    {100, 64, 32, 228},
    {120, 48, 24, 100},
});

constexpr uint64_t warpSize = 32;

const Multiprocessor* multiprocessorOf(uint64_t capability) {
  for (const Multiprocessor& unit : multiprocessors) {
    if (unit.capability == capability) return &unit;
  }
  return nullptr;
}

uint64_t roundedUp(uint64_t number, uint64_t step) {
  return (number + step - 1) / step * step;
}

/// Each of the four schedulers has 16,384 registers, and hands them out 8 at a time for each work-item.
uint64_t warpsByRegisters(uint64_t registers) {
  return 4 * (16384 / (roundedUp(std::max<uint64_t>(registers, 1), 8) * warpSize));
}

}  // namespace

void addNvidiaOccupancy(KernelFacts& kernel, const Device& device) {
  if (!kernel.registers) return;
  kernel.simdWidth = warpSize;
  const uint64_t capability = device.number("CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV").value_or(0) * 10 +
                              device.number("CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV").value_or(0);
  const Multiprocessor* unit = multiprocessorOf(capability);
  if (unit == nullptr) return;

  const auto [x, y, z] = kernel.requiredWorkGroupSize;
  const uint64_t groupSize = saturatingProduct(saturatingProduct(x, y), z);
  const uint64_t groupWarps = std::max<uint64_t>(roundedUp(groupSize, warpSize) / warpSize, 1);
  Occupancy& occupancy =
      kernel.occupancy.emplace(Occupancy{unit->warps, unit->warps, "warps per multiprocessor"});
  const auto limitTo = [&](uint64_t groups, const char* cause) {
    if (groups * groupWarps >= occupancy.held) return;
    occupancy.held = groups * groupWarps;
    occupancy.limit = cause;
  };
  if (groupSize > 0) limitTo(std::min(unit->groups, unit->warps / groupWarps), "the work-group size");
  limitTo(warpsByRegisters(*kernel.registers) / groupWarps, "registers");
  // From 8.0 on, the system takes 1 KiB for each work-group.
  const uint64_t localBytes =
      capability >= 80 ? roundedUp(kernel.localBytes + 1024, 128) : roundedUp(kernel.localBytes, 256);
  if (groupSize > 0 && localBytes > 0) limitTo(unit->localKibibytes * 1024 / localBytes, "local memory");
}

}  // namespace oclsp
