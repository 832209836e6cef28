// Immutable text, and the one place where byte offsets and line/column positions are converted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/fields.hpp"

namespace oclsp {

/// A half-open range of byte offsets.
struct Span {
  size_t begin = 0;
  size_t end = 0;
  OCLSP_SERIALIZED(begin, end)

  size_t size() const { return end - begin; }
  bool contains(size_t offset) const { return begin <= offset && offset < end; }
  bool covers(Span other) const { return begin <= other.begin && other.end <= end; }
  auto operator<=>(const Span&) const = default;
};

/// In order, with those that overlap or touch made into one.
std::vector<Span> mergeSpans(std::vector<Span> spans);

enum class ColumnUnit { Byte, Utf16, CodePoint };

/// Both count from 0.
struct LineColumn {
  size_t line = 0;
  size_t column = 0;

  auto operator<=>(const LineColumn&) const = default;
};

/// UTF-8 text whose lines end at "\n", "\r\n" or a lone "\r". The indexes are made on first use, so
/// only `view` and `slice` may be called from several threads.
class Text {
 public:
  explicit Text(std::string bytes) : bytes_(std::move(bytes)) {}

  std::string_view view() const { return bytes_; }
  size_t size() const { return bytes_.size(); }
  /// Clamped to the text.
  std::string_view slice(Span span) const;

  size_t lineCount() const { return lineStarts().size(); }
  /// Without the line ending. A line past the last is the empty span at the end of the text.
  Span lineSpan(size_t line) const;
  size_t lineOf(size_t offset) const { return positionOf(offset, ColumnUnit::Byte).line; }
  Span lineAround(size_t offset) const { return lineSpan(lineOf(offset)); }
  LineColumn positionOf(size_t offset, ColumnUnit unit) const;
  /// Clamps to the end of the line or text, and never lands inside a character.
  size_t offsetOf(LineColumn position, ColumnUnit unit) const;

 private:
  const std::vector<uint32_t>& lineStarts() const;
  /// The columns that `span` takes, in a time that does not grow with its size.
  size_t columnsIn(Span span, ColumnUnit unit) const;

  std::string bytes_;
  mutable std::vector<uint32_t> lineStarts_;
  /// The columns from the start of the text to evenly spaced offsets. Only long lines need them.
  mutable std::vector<uint32_t> utf16Totals_;
  mutable std::vector<uint32_t> codePointTotals_;
};

using TextPtr = std::shared_ptr<const Text>;

TextPtr makeText(std::string bytes);
/// Whether both are null or hold the same bytes.
bool sameText(const TextPtr& left, const TextPtr& right);

/// The smallest single replacement that turns one text into another.
struct TextChange {
  Span replaced;
  size_t insertedSize = 0;

  bool empty() const { return replaced.size() == 0 && insertedSize == 0; }
  /// Where an offset at or after the end of the replaced span is afterwards.
  size_t shifted(size_t offset) const { return offset - replaced.size() + insertedSize; }
};

TextChange changeBetween(std::string_view before, std::string_view after);

}  // namespace oclsp
