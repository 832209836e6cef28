#include "base/strings.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/core.h>

#include "base/encoding.hpp"

namespace oclsp {
namespace {

/// One backtick more than the longest run of them in `text`.
std::string fenceFor(std::string_view text, size_t shortest) {
  size_t length = shortest;
  size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    length = std::max(length, run + 1);
  }
  std::string fence(length, '`');
  return fence;
}

/// The length of the character at the start of `text` if a terminal would act on it, else 0.
size_t controlLength(std::string_view text) {
  const auto byte = [&](size_t index) {
    return index < text.size() ? static_cast<unsigned char>(text[index]) : 0;
  };
  if (byte(0) == '\t' || byte(0) == '\n') return 0;
  if (byte(0) < 0x20 || byte(0) == 0x7F) return 1;
  if (byte(0) == 0xC2 && byte(1) < 0xA0) return 2;
  const bool reordersText = byte(0) == 0xE2 && ((byte(1) == 0x80 && byte(2) >= 0xAA && byte(2) <= 0xAE) ||
                                                (byte(1) == 0x81 && byte(2) >= 0xA6 && byte(2) <= 0xA9));
  return reordersText ? 3 : 0;
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && isSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && isSpace(text.back())) text.remove_suffix(1);
  return text;
}

bool takePrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<size_t> takeNumber(std::string_view& text) {
  size_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (end == text.data()) return std::nullopt;
  text.remove_prefix(end - text.data());
  constexpr size_t largest = 0xFFFF'FFFF;
  return error == std::errc() ? std::min(number, largest) : largest;
}

std::string_view takeWord(std::string_view& text) {
  text = trim(text);
  const std::string_view word = text.substr(0, std::ranges::find_if(text, isSpace) - text.begin());
  text = trim(text.substr(word.size()));
  return word;
}

size_t characterStart(std::string_view text, size_t offset) {
  while (offset > 0 && offset < text.size() && isContinuationByte(text[offset])) --offset;
  return offset;
}

bool isIdentifier(std::string_view text) {
  return !text.empty() && !isDigit(text.front()) && std::ranges::all_of(text, isIdentifierChar);
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const size_t end = std::min(text.find(separator), text.size());
    if (end > 0) parts.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string joined;
  for (const std::string& part : parts) {
    if (&part != parts.data()) joined += separator;
    joined += part;
  }
  return joined;
}

bool isInCapitals(std::string_view word) {
  return std::ranges::none_of(word, [](char c) { return c >= 'a' && c <= 'z'; });
}

std::string shortList(std::span<const std::string> items, size_t most) {
  if (items.size() <= most) return join(items, ", ");
  return join(items.first(most), ", ") + " and " + std::to_string(items.size() - most) + " more";
}

std::string oneLine(std::string_view text) {
  std::string line = printable(text);
  std::ranges::replace_if(line, isSpace, ' ');
  return line;
}

std::string replaceAll(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t at = 0; !from.empty() && (at = text.find(from)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

size_t findWord(std::string_view text, std::string_view word, size_t from) {
  if (word.empty()) return std::string_view::npos;
  for (size_t at = from; (at = text.find(word, at)) != std::string_view::npos; ++at) {
    const size_t end = at + word.size();
    const bool joinsBefore = at > 0 && isIdentifierChar(text[at - 1]) && isIdentifierChar(word.front());
    const bool joinsAfter = end < text.size() && isIdentifierChar(text[end]) && isIdentifierChar(word.back());
    if (!joinsBefore && !joinsAfter) return at;
  }
  return std::string_view::npos;
}

std::string counted(size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string readableBytes(uint64_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
  auto amount = static_cast<double>(bytes);
  size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < units.size(); ++unit) amount /= 1024;
  std::string number = fmt::format("{:.1f}", amount);
  if (number.ends_with(".0")) number.resize(number.size() - 2);
  return number + " " + units[unit];
}

std::string printable(std::string_view bytes) {
  const std::string text = toValidUtf8(bytes);
  std::string result;
  result.reserve(text.size());
  for (size_t at = 0; at < text.size();) {
    const size_t control = controlLength(std::string_view(text).substr(at));
    if (control == 0) {
      result += text[at];
    } else if (text.compare(at, 2, "\r\n") != 0) {
      result += "\uFFFD";
    }
    at += std::max<size_t>(control, 1);
  }
  return result;
}

std::string markdownText(std::string_view text) {
  std::string escaped;
  for (const char c : oneLine(text)) {
    const bool opensList = escaped.empty() && (c == '-' || c == '+');
    if (opensList || contains("\\`*_[]<>#|~&!$", {&c, 1})) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string markdownCode(std::string_view text) {
  const std::string fence = fenceFor(text, 1);
  const char* padding = fence.size() > 1 || text.empty() ? " " : "";
  return fence + padding + oneLine(text) + padding + fence;
}

std::string markdownBlock(std::string_view text, std::string_view language) {
  return fmt::format("{0}{1}\n{2}\n{0}", fenceFor(text, 3), language, printable(text));
}

}  // namespace oclsp
