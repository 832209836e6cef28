// Reads the container format of LLVM bitcode, which is the same in all its versions. LLVM's own reader cannot
// serve: it would clash with the driver's copy in this process, and refuses bitcode that is newer than
// itself.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

namespace oclsp {

inline constexpr std::string_view bitcodeMagic = "BC\xC0\xDE";

struct BitcodeRecord {
  /// The id of the innermost block.
  uint64_t block = 0;
  uint64_t code = 0;
  std::vector<uint64_t> operands;
  /// Lies in the bytes that are being read.
  std::string_view blob;
};

/// Visits the records of `bytes`, which begin with `bitcodeMagic`, until `visit` returns false. Returns false
/// if the bytes end before that, or are malformed.
bool readBitstream(std::string_view bytes, const std::function<bool(const BitcodeRecord&)>& visit);

}  // namespace oclsp
