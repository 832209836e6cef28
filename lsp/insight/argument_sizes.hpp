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

/// Never more than the arguments really take. Structs and typedefs are looked up in `code`; padding, and
/// whatever cannot be told for certain, count as nothing.
uint64_t leastArgumentBytes(const KernelFacts& kernel, const Device& device, std::string_view code);

uint64_t saturatingProduct(uint64_t left, uint64_t right);

}  // namespace oclsp
