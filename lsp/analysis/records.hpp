// How a struct or union lies in the device's memory, down to its scalars.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"

namespace oclsp::analysis {

/// Sizes and offsets are in bytes.
struct RecordField {
  /// Empty for an anonymous struct or union.
  std::string name;
  uint64_t offset = 0;
  uint64_t size = 0;
  /// The type of OpenCL C that has the same bits, such as "uchar" for a `bool`. Empty if it is a record.
  std::string scalar;
  /// As written, so 3 for a `float3`.
  uint32_t width = 1;
  /// An index into the records.
  std::optional<uint32_t> record;
  /// Of an array, from the outermost.
  std::vector<uint64_t> lengths;
  /// Its offset is not one that its type would get by itself.
  bool isPacked = false;
  OCLSP_SERIALIZED(name, offset, size, scalar, width, record, lengths, isPacked)
};

struct RecordLayout {
  std::string name;
  bool isUnion = false;
  uint64_t size = 0;
  std::vector<RecordField> fields;
  OCLSP_SERIALIZED(name, isUnion, size, fields)
};

struct Records {
  /// Each follows those that it holds. Empty if the place has none whose layout is known.
  std::vector<RecordLayout> all;
  OCLSP_SERIALIZED(all)
};

}  // namespace oclsp::analysis
