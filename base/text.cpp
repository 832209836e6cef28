#include "base/text.hpp"

#include <algorithm>
#include <cstring>

#include "base/strings.hpp"

namespace oclsp {
namespace {

/// How many columns the character that starts with `byte` takes; none for its later bytes.
size_t widthOf(char byte, ColumnUnit unit) {
  if (unit == ColumnUnit::Byte) return 1;
  if (isContinuationByte(byte)) return 0;
  return unit == ColumnUnit::Utf16 && static_cast<unsigned char>(byte) >= 0xF0 ? 2 : 1;
}

}  // namespace

std::string_view Text::slice(Span span) const {
  const size_t begin = std::min(span.begin, size());
  return view().substr(begin, std::max(span.end, begin) - begin);
}

const std::vector<uint32_t>& Text::lineStarts() const {
  if (!lineStarts_.empty()) return lineStarts_;
  lineStarts_.push_back(0);
  const std::string_view text = view();
  size_t newline = text.find('\n');
  size_t carriageReturn = text.find('\r');
  for (size_t end = 0; (end = std::min(newline, carriageReturn)) != std::string_view::npos;) {
    if (end == carriageReturn) {
      carriageReturn = text.find('\r', end + 1);
      if (newline == end + 1) continue;
    } else {
      newline = text.find('\n', end + 1);
    }
    lineStarts_.push_back(static_cast<uint32_t>(end + 1));
  }
  return lineStarts_;
}

Span Text::lineSpan(size_t line) const {
  const auto& starts = lineStarts();
  if (line >= starts.size()) return {size(), size()};
  Span span{starts[line], line + 1 < starts.size() ? starts[line + 1] : size()};
  if (span.size() > 0 && bytes_[span.end - 1] == '\n') --span.end;
  if (span.size() > 0 && bytes_[span.end - 1] == '\r') --span.end;
  return span;
}

LineColumn Text::positionOf(size_t offset, ColumnUnit unit) const {
  const auto& starts = lineStarts();
  const size_t line = std::ranges::upper_bound(starts, std::min(offset, size())) - starts.begin() - 1;
  const Span span = lineSpan(line);
  const std::string_view before = slice({span.begin, std::min(offset, span.end)});
  if (unit == ColumnUnit::Byte) return {line, before.size()};
  size_t column = 0;
  for (const char byte : before) column += widthOf(byte, unit);
  return {line, column};
}

size_t Text::offsetOf(LineColumn position, ColumnUnit unit) const {
  const Span span = lineSpan(position.line);
  size_t offset = span.begin;
  if (unit == ColumnUnit::Byte) {
    offset += std::min(position.column, span.size());
  } else {
    for (size_t column = 0; offset < span.end; ++offset) {
      column += widthOf(bytes_[offset], unit);
      if (column > position.column) break;
    }
  }
  while (offset > span.begin && offset < span.end && isContinuationByte(bytes_[offset])) --offset;
  return offset;
}

TextPtr makeText(std::string bytes) {
  return std::make_shared<const Text>(std::move(bytes));
}

bool sameText(const TextPtr& left, const TextPtr& right) {
  return left == right || (left && right && left->view() == right->view());
}

TextChange changeBetween(std::string_view before, std::string_view after) {
  constexpr size_t block = 256;
  const size_t shorter = std::min(before.size(), after.size());
  size_t prefix = 0;
  while (prefix + block <= shorter && std::memcmp(&before[prefix], &after[prefix], block) == 0)
    prefix += block;
  while (prefix < shorter && before[prefix] == after[prefix]) ++prefix;

  const size_t rest = shorter - prefix;
  const auto sameBefore = [&](size_t suffix, size_t count) {
    return suffix + count <= rest && std::memcmp(&before[before.size() - suffix - count],
                                                 &after[after.size() - suffix - count], count) == 0;
  };
  size_t suffix = 0;
  while (sameBefore(suffix, block)) suffix += block;
  while (sameBefore(suffix, 1)) ++suffix;
  return {{prefix, before.size() - suffix}, after.size() - suffix - prefix};
}

}  // namespace oclsp
