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

size_t widthOf(std::string_view text, ColumnUnit unit) {
  size_t columns = 0;
  for (const char byte : text) columns += widthOf(byte, unit);
  return columns;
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

size_t Text::columnsIn(Span span, ColumnUnit unit) const {
  constexpr size_t stride = 64;
  if (unit == ColumnUnit::Byte) return span.size();
  if (span.size() <= 4 * stride) return widthOf(slice(span), unit);
  std::vector<uint32_t>& totals = unit == ColumnUnit::Utf16 ? utf16Totals_ : codePointTotals_;
  if (totals.empty()) totals.push_back(0);
  for (size_t end = totals.size() * stride; end <= span.end; end += stride)
    totals.push_back(totals.back() + widthOf(slice({end - stride, end}), unit));
  const auto upTo = [&](size_t offset) {
    return totals[offset / stride] + widthOf(slice({offset - offset % stride, offset}), unit);
  };
  return upTo(span.end) - upTo(span.begin);
}

LineColumn Text::positionOf(size_t offset, ColumnUnit unit) const {
  const auto& starts = lineStarts();
  const size_t line = std::ranges::upper_bound(starts, std::min(offset, size())) - starts.begin() - 1;
  const Span span = lineSpan(line);
  return {line, columnsIn({span.begin, std::min(offset, span.end)}, unit)};
}

size_t Text::offsetOf(LineColumn position, ColumnUnit unit) const {
  const Span span = lineSpan(position.line);
  // Bisects for the last offset that has no more columns before it.
  size_t offset = span.begin;
  for (size_t last = span.end; offset < last;) {
    const size_t middle = last - (last - offset) / 2;
    if (columnsIn({span.begin, middle}, unit) <= position.column) {
      offset = middle;
    } else {
      last = middle - 1;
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

std::vector<Span> mergeSpans(std::vector<Span> spans) {
  std::ranges::sort(spans);
  std::vector<Span> apart;
  for (const Span span : spans) {
    if (apart.empty() || apart.back().end < span.begin) apart.push_back(span);
    apart.back().end = std::max(apart.back().end, span.end);
  }
  return apart;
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
