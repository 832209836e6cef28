#include "base/encoding.hpp"

#include <cstdint>
#include <iterator>
#include <utility>

#include <utf8.h>

namespace oclsp {
namespace {

using namespace std::string_view_literals;

/// Takes the bytes with their mark, which tells the order of the bytes in each unit. Returns nothing if they
/// are not valid UTF-16 or UTF-32.
template <typename Unit>
std::optional<std::string> fromWideUnits(std::string_view bytes) {
  if (bytes.size() % sizeof(Unit) != 0) return std::nullopt;
  const bool lowestFirst = bytes.front() == '\xFF';
  bytes.remove_prefix(sizeof(Unit));
  std::basic_string<Unit> units(bytes.size() / sizeof(Unit), 0);
  for (size_t at = 0; at < bytes.size(); ++at) {
    const size_t place = lowestFirst ? at % sizeof(Unit) : sizeof(Unit) - 1 - at % sizeof(Unit);
    units[at / sizeof(Unit)] |= static_cast<Unit>(uint32_t{static_cast<uint8_t>(bytes[at])} << (8 * place));
  }
  try {
    if constexpr (sizeof(Unit) == 2) {
      return utf8::utf16to8(units);
    } else {
      return utf8::utf32to8(units);
    }
  } catch (const utf8::exception&) {
    return std::nullopt;
  }
}

/// A tool that writes a C string to a file may leave its terminator at the end, which does no harm.
bool hasZeroInside(std::string_view text) {
  return !text.empty() && text.find('\0') < text.size() - 1;
}

}  // namespace

bool isValidUtf8(std::string_view bytes) {
  return utf8::is_valid(bytes.begin(), bytes.end());
}

// utf8::replace_invalid gives one U+FFFD for a whole run of stray bytes. In a Latin-1 file each of them is a
// character, so the columns after such a run would be wrong.
std::string toValidUtf8(std::string_view bytes) {
  std::string text;
  while (true) {
    const auto valid = static_cast<size_t>(utf8::find_invalid(bytes.begin(), bytes.end()) - bytes.begin());
    text.append(bytes.substr(0, valid));
    if (valid == bytes.size()) return text;
    text.append("\uFFFD");
    bytes.remove_prefix(valid + 1);
  }
}

char32_t takeCharacter(std::string_view& text) {
  const std::string_view start = text.substr(0, 4);
  auto next = start.begin();
  const bool isStray = utf8::find_invalid(start.begin(), start.end()) == start.begin();
  const char32_t code = isStray ? U'\uFFFD' : utf8::next(next, start.end());
  text.remove_prefix(isStray ? 1 : static_cast<size_t>(next - start.begin()));
  return code;
}

void appendCharacter(std::string& text, char32_t code) try {
  utf8::append(code, std::back_inserter(text));
} catch (const utf8::invalid_code_point&) {
  text.append("\uFFFD");
}

ByteOrderMark byteOrderMarkOf(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv)) return ByteOrderMark::Utf32;
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return ByteOrderMark::Utf16;
  return bytes.starts_with("\uFEFF") ? ByteOrderMark::Utf8 : ByteOrderMark::None;
}

DecodedText decodeText(std::string_view bytes) {
  const ByteOrderMark mark = byteOrderMarkOf(bytes);
  if (mark == ByteOrderMark::Utf8) bytes.remove_prefix("\uFEFF"sv.size());
  std::optional<std::string> text = mark == ByteOrderMark::Utf16   ? fromWideUnits<char16_t>(bytes)
                                    : mark == ByteOrderMark::Utf32 ? fromWideUnits<char32_t>(bytes)
                                                                   : toValidUtf8(bytes);
  if (!text) {
    const std::string name = mark == ByteOrderMark::Utf16 ? "UTF-16" : "UTF-32";
    return {
        {},
        "it has the byte-order mark of " + name + ", but is damaged or cut short. Save it again as UTF-8"};
  }
  if (!hasZeroInside(*text)) return {std::move(text), {}};
  return {
      {},
      "it has zero bytes, so it is a binary file, or UTF-16 or UTF-32 without a byte-order mark. If it is "
      "text, save it as UTF-8"};
}

std::optional<std::string> decodeLegacySettings(std::string_view bytes) {
  if (byteOrderMarkOf(bytes) != ByteOrderMark::None || hasZeroInside(bytes) || isValidUtf8(bytes))
    return std::nullopt;
  // Windows-1252 has the code points of Unicode, but for the 32 bytes from 0x80 on.
  constexpr std::u16string_view from0x80 = u"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";
  static_assert(from0x80.size() == 32);
  std::u16string units;
  for (const char c : bytes) {
    const auto byte = static_cast<uint8_t>(c);
    units += byte >= 0x80 && byte < 0xA0 ? from0x80[byte - 0x80] : char16_t{byte};
  }
  return utf8::utf16to8(units);
}

}  // namespace oclsp
