#include "base/encoding.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>

#include <iconv.h>

#include "base/strings.hpp"

namespace oclsp {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view replacementCharacter = "\uFFFD";

/// The length of the valid character at the start of `bytes`, or 0.
size_t characterLength(std::string_view bytes) {
  const auto lead = static_cast<unsigned char>(bytes[0]);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (bytes.size() < length || !std::all_of(&bytes[1], bytes.data() + length, isContinuationByte)) return 0;
  const auto second = static_cast<unsigned char>(bytes[1]);
  const bool overlong = (lead == 0xE0 && second < 0xA0) || (lead == 0xF0 && second < 0x90);
  const bool outOfRange = (lead == 0xED && second >= 0xA0) || (lead == 0xF4 && second >= 0x90);
  return overlong || outOfRange ? 0 : length;
}

size_t validPrefix(std::string_view bytes) {
  size_t at = 0;
  while (at < bytes.size()) {
    uint64_t eight = 0;
    if (at + sizeof eight <= bytes.size()) {
      std::memcpy(&eight, &bytes[at], sizeof eight);
      if ((eight & 0x8080808080808080ULL) == 0) {
        at += sizeof eight;
        continue;
      }
    }
    const size_t length = characterLength(bytes.substr(at));
    if (length == 0) break;
    at += length;
  }
  return at;
}

/// What cannot be converted becomes U+FFFD, `unitSize` bytes at a time.
std::string convert(std::string bytes, const char* encoding, size_t unitSize) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1) return toValidUtf8(bytes);
  std::string text(bytes.size() * replacementCharacter.size(), '\0');
  char* input = bytes.data();
  char* output = text.data();
  size_t inputLeft = bytes.size();
  size_t outputLeft = text.size();
  while (iconv(converter, &input, &inputLeft, &output, &outputLeft) == static_cast<size_t>(-1) &&
         errno != E2BIG) {
    const size_t skipped = std::min(unitSize, inputLeft);
    input += skipped;
    inputLeft -= skipped;
    output = std::ranges::copy(replacementCharacter, output).out;
    outputLeft -= replacementCharacter.size();
  }
  iconv_close(converter);
  text.resize(text.size() - outputLeft);
  return text;
}

/// Source is mostly ASCII, so UTF-16 with no mark shows as a zero in every other byte.
bool hasZerosAt(std::string_view bytes, size_t parity) {
  const size_t units = std::min<size_t>(bytes.size() / 2, 512);
  size_t zeros = 0;
  for (size_t unit = 0; unit < units; ++unit) {
    if (bytes[unit * 2 + parity] == 0 && bytes[unit * 2 + 1 - parity] != 0) ++zeros;
  }
  return zeros * 2 > units;
}

}  // namespace

bool isValidUtf8(std::string_view bytes) {
  return validPrefix(bytes) == bytes.size();
}

std::string toValidUtf8(std::string_view bytes) {
  std::string text;
  while (true) {
    const size_t valid = validPrefix(bytes);
    text.append(bytes.substr(0, valid));
    if (valid == bytes.size()) return text;
    text.append(replacementCharacter);
    bytes.remove_prefix(valid + 1);
  }
}

std::string decodeFile(std::string bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) return toValidUtf8(std::string_view(bytes).substr(3));
  if (bytes.starts_with("\xFF\xFE\0\0"sv)) return convert(bytes.substr(4), "UTF-32LE", 4);
  if (bytes.starts_with("\0\0\xFE\xFF"sv)) return convert(bytes.substr(4), "UTF-32BE", 4);
  if (bytes.starts_with("\xFF\xFE")) return convert(bytes.substr(2), "UTF-16LE", 2);
  if (bytes.starts_with("\xFE\xFF")) return convert(bytes.substr(2), "UTF-16BE", 2);
  if (hasZerosAt(bytes, 1)) return convert(std::move(bytes), "UTF-16LE", 2);
  if (hasZerosAt(bytes, 0)) return convert(std::move(bytes), "UTF-16BE", 2);
  if (isValidUtf8(bytes)) return bytes;
  return convert(std::move(bytes), "WINDOWS-1252", 1);
}

}  // namespace oclsp
