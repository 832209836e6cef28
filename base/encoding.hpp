// Turns bytes from outside into UTF-8 text. The encoding is never guessed.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace oclsp {

bool isValidUtf8(std::string_view bytes);

/// Replaces each byte that is not part of a valid character with one U+FFFD, and changes nothing else.
std::string toValidUtf8(std::string_view bytes);

/// Removes the first character of a text that is not empty. A stray byte is one U+FFFD.
char32_t takeCharacter(std::string_view& text);
/// Appends U+FFFD for a code that is no character, such as half a surrogate pair.
void appendCharacter(std::string& text, char32_t code);

enum class ByteOrderMark { None, Utf8, Utf16, Utf32 };

ByteOrderMark byteOrderMarkOf(std::string_view bytes);

struct DecodedText {
  /// Valid UTF-8, without the byte-order mark and with its line endings kept. Unset if the bytes are not
  /// text.
  std::optional<std::string> text;
  /// Why there is no text and what to do, as a clause that can follow "cannot read FILE: ".
  std::string problem;
};

/// Decodes a file's bytes by their byte-order mark, and otherwise as UTF-8, in the way of `toValidUtf8`.
DecodedText decodeText(std::string_view bytes);

/// Version 0.1 read a settings file as Windows-1252 if it had no mark and was not valid UTF-8, and such files
/// must still open. Returns the text of such a file, and nothing for any other.
std::optional<std::string> decodeLegacySettings(std::string_view bytes);

}  // namespace oclsp
