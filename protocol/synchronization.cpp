#include "protocol/synchronization.hpp"

#include <algorithm>
#include <utility>

namespace oclsp::protocol {
namespace {

struct Splice {
  Span span;
  std::string text;
};

/// `splices` are in the order from the end of the text to its start, and are used up.
TextPtr spliced(TextPtr text, std::vector<Splice>& splices) {
  if (splices.empty()) return text;
  std::string bytes;
  bytes.reserve(text->size() + splices.front().text.size());
  size_t copied = 0;
  for (; !splices.empty(); splices.pop_back()) {
    bytes.append(text->slice({copied, splices.back().span.begin})).append(splices.back().text);
    copied = splices.back().span.end;
  }
  return makeText(std::move(bytes.append(text->view().substr(copied))));
}

}  // namespace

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
  // Editors send the edits of many cursors, or of a formatter, last one first. None of those moves the next,
  // so the text is copied once for all of them.
  std::vector<Splice> waiting;
  for (ContentChange& change : changes) {
    if (!change.range) {
      waiting.clear();
      text = makeText(std::move(change.text));
      continue;
    }
    if (!waiting.empty() && spanIn(*text, *change.range, unit).end >= waiting.back().span.begin)
      text = spliced(text, waiting);
    waiting.push_back({spanIn(*text, *change.range, unit), std::move(change.text)});
  }
  return spliced(text, waiting);
}

}  // namespace oclsp::protocol
