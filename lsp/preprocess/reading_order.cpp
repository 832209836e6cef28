#include "lsp/preprocess/reading_order.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/strings.hpp"
#include "lsp/preprocess/include_graph.hpp"

namespace oclsp {

ReadingOrder::ReadingOrder(const PreparedUnit& unit) {
  if (!unit.graph) return;
  std::vector<bool> followed(unit.graph->readings.size());
  size_t position = 0;
  for (const size_t fragment : unit.graph->fragments)
    position = follow(*unit.graph, fragment, position, followed);
}

size_t ReadingOrder::follow(const IncludeGraph& graph, size_t reading, size_t position,
                            std::vector<bool>& followed) {
  followed[reading] = true;
  const Reading& read = graph.readings[reading];
  Passage passage{{0, position}};
  const auto reach = [&passage](size_t offset) {
    return passage.back().position + offset - passage.back().offset;
  };
  for (const Reading::Step& step : read.steps) {
    if (!step.reading || followed[*step.reading]) continue;
    const size_t offset = step.directive->span.end;
    const size_t after = follow(graph, *step.reading, reach(offset), followed);
    passage.push_back({offset, after});
  }
  // The end of a file is a place too.
  const size_t end = reach(read.file->code().size()) + 1;
  Passages& known = files_[read.file->id()];
  if (known.file == nullptr || (read.live && !known.firstIsLive))
    known = {.file = read.file.get(), .first = passage, .firstIsLive = read.live};
  known.last = std::move(passage);
  return end;
}

size_t ReadingOrder::positionIn(Passage Passages::* passage, const SourceId& source, size_t offset) const {
  const auto found = files_.find(source);
  if (found == files_.end()) return npos;
  const Entry& entry =
      *std::prev(std::ranges::upper_bound(found->second.*passage, offset, {}, &Entry::offset));
  return entry.position + offset - entry.offset;
}

size_t ReadingOrder::codeOffsetOf(const Location& place) const {
  const auto found = files_.find(place.source);
  return found != files_.end() ? found->second.file->codeOffset(place.span.begin) : 0;
}

size_t ReadingOrder::first(const SourceId& source, size_t offset) const {
  // The two readings of a file that includes itself lie one within the other.
  return std::min(positionIn(&Passages::first, source, offset), positionIn(&Passages::last, source, offset));
}

size_t ReadingOrder::last(const SourceId& source, size_t offset) const {
  return std::max(positionIn(&Passages::first, source, offset), positionIn(&Passages::last, source, offset));
}

size_t ReadingOrder::first(const Location& place) const {
  return first(place.source, codeOffsetOf(place));
}

size_t ReadingOrder::last(const Location& place) const {
  return last(place.source, codeOffsetOf(place));
}

}  // namespace oclsp
