// No query gives the size of a kernel's arguments, so it is worked out from their types.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "driver/build.hpp"
#include "driver/device/device.hpp"

namespace oclsp {

/// A built-in scalar or vector type.
struct NumericType {
  /// Such as "uint".
  std::string_view element;
  uint64_t elementBytes = 0;
  /// 1 for a scalar.
  uint64_t width = 1;

  /// A vector of three takes the room of four.
  uint64_t bytes() const { return elementBytes * (width == 3 ? 4 : width); }
};

std::optional<NumericType> numericTypeNamed(std::string_view name);

/// The bytes of the pointers, scalars and vectors among the arguments, without padding.
uint64_t builtInArgumentBytes(const KernelFacts& kernel, const Device& device);

uint64_t saturatingProduct(uint64_t left, uint64_t right);

}  // namespace oclsp
