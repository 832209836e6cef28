#pragma once

#include <string>
#include <string_view>

namespace oclsp {

inline constexpr size_t contentHashLength = 32;

/// Hexadecimal digits in lower case, taken from the SHA-1 of the bytes.
std::string contentHash(std::string_view bytes);

}  // namespace oclsp
