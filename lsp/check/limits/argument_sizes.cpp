#include "lsp/check/limits/argument_sizes.hpp"

#include <array>
#include <limits>
#include <string>
#include <utility>

namespace oclsp {
std::optional<NumericType> numericTypeNamed(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, uint64_t>, 11> scalars{{{"char", 1},
                                                                           {"uchar", 1},
                                                                           {"short", 2},
                                                                           {"ushort", 2},
                                                                           {"half", 2},
                                                                           {"int", 4},
                                                                           {"uint", 4},
                                                                           {"float", 4},
                                                                           {"long", 8},
                                                                           {"ulong", 8},
                                                                           {"double", 8}}};
  for (const auto& [element, bytes] : scalars) {
    if (name == element) return NumericType{element, bytes};
    for (const uint64_t width : {2U, 3U, 4U, 8U, 16U}) {
      if (name.starts_with(element) && name.substr(element.size()) == std::to_string(width))
        return NumericType{element, bytes, width};
    }
  }
  return std::nullopt;
}

uint64_t builtInArgumentBytes(const KernelFacts& kernel, const Device& device) {
  // GPUs address local memory with 32 bits, whatever the width of their other pointers.
  constexpr uint64_t narrowPointerBytes = 4;
  const uint64_t pointerBytes = device.number("CL_DEVICE_ADDRESS_BITS").value_or(32) / 8;
  uint64_t total = 0;
  for (const KernelArgument& argument : kernel.arguments) {
    uint64_t bytes = 0;
    if (argument.type.ends_with('*')) {
      bytes = argument.addressSpace == "local" ? narrowPointerBytes : pointerBytes;
    } else if (const auto numeric = numericTypeNamed(argument.type)) {
      bytes = numeric->bytes();
    }
    total += bytes;
  }
  return total;
}

uint64_t saturatingProduct(uint64_t left, uint64_t right) {
  constexpr uint64_t highest = std::numeric_limits<uint64_t>::max();
  return right != 0 && left > highest / right ? highest : left * right;
}

}  // namespace oclsp
