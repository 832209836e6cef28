// Which outcomes are kept, and their bytes on disk.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "driver/build.hpp"

namespace oclsp {

/// Whether the compiler judged the source, so that building it again would give the same. That is not so
/// after a crash, a time-out, a lack of memory or room, or a lost context.
bool isRepeatable(const BuildOutcome& outcome);

/// For an outcome that `isRepeatable`. A checksum comes first, which covers the key too.
std::string encodeCacheEntry(std::string_view key, const BuildOutcome& outcome);
/// Empty if the bytes are damaged, or were written for another key.
std::optional<BuildOutcome> decodeCacheEntry(std::string_view key, std::string_view bytes);

}  // namespace oclsp
