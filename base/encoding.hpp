// Turns bytes from outside into UTF-8.
#pragma once

#include <string>
#include <string_view>

namespace oclsp {

bool isValidUtf8(std::string_view bytes);

/// Replaces each byte that is not part of a valid character with U+FFFD.
std::string toValidUtf8(std::string_view bytes);

/// A file's text as an editor shows it: UTF-8, UTF-16 or UTF-32 without the byte-order mark, and otherwise
/// Windows-1252. Line endings are kept.
std::string decodeFile(std::string bytes);

}  // namespace oclsp
