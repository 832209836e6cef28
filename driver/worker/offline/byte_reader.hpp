#pragma once

#include <cstdint>
#include <string_view>

#include "driver/worker/offline/offline_compiler.hpp"

namespace oclsp {

/// Reads little-endian binary data from the front. Reading past its end throws `CompilerUnusable`.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  bool empty() const { return rest_.empty(); }
  size_t size() const { return rest_.size(); }

  std::string_view take(uint64_t count) {
    if (count > rest_.size()) throw CompilerUnusable("it wrote a binary that oclsp cannot read");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  ByteReader& skip(uint64_t count) { return take(count), *this; }

  /// Of at most 8 bytes.
  uint64_t number(size_t width) {
    const std::string_view bytes = take(width);
    uint64_t value = 0;
    for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte)
      value = value << 8U | static_cast<uint8_t>(*byte);
    return value;
  }

  /// DWARF's LEB128. A signed number comes in two's complement.
  uint64_t variableNumber(bool isSigned = false) {
    uint64_t value = 0;
    unsigned shift = 0;
    uint64_t byte = 0x80;
    for (; byte >= 0x80; shift += 7) {
      byte = number(1);
      if (shift < 64) value |= (byte & 0x7FU) << shift;
    }
    return isSigned && shift < 64 && (byte & 0x40U) != 0 ? value | ~uint64_t{0} << shift : value;
  }

  /// Up to a NUL, which is taken too.
  std::string_view text() {
    const std::string_view taken = take(rest_.find('\0'));
    skip(1);
    return taken;
  }

 private:
  std::string_view rest_;
};

}  // namespace oclsp
