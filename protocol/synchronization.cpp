#include "protocol/synchronization.hpp"

#include <algorithm>
#include <utility>

namespace oclsp::protocol {

size_t offsetIn(const Text& text, Position position, ColumnUnit unit) {
  if (position.line < 0) return 0;
  const auto column = static_cast<size_t>(std::max<int64_t>(position.character, 0));
  return text.offsetOf({static_cast<size_t>(position.line), column}, unit);
}

Span spanIn(const Text& text, Range range, ColumnUnit unit) {
  const size_t start = offsetIn(text, range.start, unit);
  const size_t end = offsetIn(text, range.end, unit);
  return {std::min(start, end), std::max(start, end)};
}

Position positionIn(const Text& text, size_t offset, ColumnUnit unit) {
  const LineColumn position = text.positionOf(offset, unit);
  return {static_cast<int64_t>(position.line), static_cast<int64_t>(position.column)};
}

TextPtr applyChanges(TextPtr text, std::vector<ContentChange> changes, ColumnUnit unit) {
  for (ContentChange& change : changes) {
    if (!change.range) {
      text = makeText(std::move(change.text));
      continue;
    }
    const Span span = spanIn(*text, *change.range, unit);
    std::string bytes;
    bytes.reserve(text->size() - span.size() + change.text.size());
    bytes.append(text->view().substr(0, span.begin))
        .append(change.text)
        .append(text->view().substr(span.end));
    text = makeText(std::move(bytes));
  }
  return text;
}

}  // namespace oclsp::protocol
