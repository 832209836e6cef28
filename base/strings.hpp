// Small operations on strings, and the ways to show untrusted text safely.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace oclsp {

inline constexpr size_t npos = std::string_view::npos;

constexpr bool isDigit(char c) {
  return c >= '0' && c <= '9';
}
constexpr bool isIdentifierChar(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || isDigit(c) || c == '_';
}
constexpr bool isSpace(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}
/// Whether `c` is the second or a later byte of a UTF-8 character.
constexpr bool isContinuationByte(char c) {
  return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U;
}

/// The offset at which the UTF-8 character around `offset` begins.
size_t characterStart(std::string_view text, size_t offset);

std::string_view trim(std::string_view text);
bool isIdentifier(std::string_view text);
/// ASCII letters only.
std::string lowercase(std::string_view text);
bool contains(std::string_view text, std::string_view part);
/// Whether it has no small letter.
bool isInCapitals(std::string_view word);
/// Leaves out empty parts.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(std::span<const std::string> parts, std::string_view separator);
/// Joins with commas, and past `most` items ends in "and 3 more".
std::string shortList(std::span<const std::string> items, size_t most = 10);
std::string replaceAll(std::string_view text, std::string_view from, std::string_view to);

/// Removes `prefix` if `text` starts with it.
bool takePrefix(std::string_view& text, std::string_view prefix);
/// Reads the digits that start `text`, and removes them. A larger number than 32 bits hold gives their
/// largest.
std::optional<size_t> takeNumber(std::string_view& text);
/// Removes the first word with the white space around it, and returns the word.
std::string_view takeWord(std::string_view& text);

/// The first place at or after `from` where `word` is not part of a longer identifier, or npos.
size_t findWord(std::string_view text, std::string_view word, size_t from = 0);

/// Whether `word` is one of the `words`, which are separated by spaces.
inline bool isAmong(std::string_view word, std::string_view words) {
  return !word.empty() && findWord(words, word) != npos;
}

/// Such as "512 B", "48 KiB" or "1.5 GiB".
std::string readableBytes(uint64_t bytes);
/// Such as "1 error" or "2 errors".
std::string counted(size_t count, const std::string& noun);

/// Valid UTF-8 with no control characters but tab and newline, so that it cannot steer a terminal.
std::string printable(std::string_view bytes);
/// The same, with a space for each tab and newline.
std::string oneLine(std::string_view text);
/// One line that Markdown shows literally.
std::string markdownText(std::string_view text);
/// An inline code span that `text` cannot break out of.
std::string markdownCode(std::string_view text);
/// A fenced code block that `text` cannot break out of.
std::string markdownBlock(std::string_view text, std::string_view language);

}  // namespace oclsp
