#include "lsp/preprocess/source_map.hpp"

#include <algorithm>

#include "lsp/preprocess/source_file.hpp"

namespace oclsp {

const Segment* SourceMap::segmentAt(GeneratedPosition position) const {
  const std::vector<Segment>& segments = files.at(position.file).segments;
  const auto after = std::ranges::upper_bound(segments, position.offset, {}, &Segment::generatedBegin);
  return after == segments.begin() ? nullptr : &*std::prev(after);
}

std::optional<Location> SourceMap::toSource(size_t file, Span span) const {
  const Segment* first = segmentAt({file, span.begin});
  if (first == nullptr || first->file == nullptr) return std::nullopt;
  const auto offsetIn = [](const Segment& segment, size_t generated, size_t whenReplaced) {
    if (!segment.copied) return whenReplaced;
    return std::min(segment.span.begin + (generated - segment.generatedBegin), segment.span.end);
  };
  const Segment* last = first;
  const Segment* const end = files[file].segments.data() + files[file].segments.size();
  while (last + 1 != end && last[1].generatedBegin < span.end && last[1].file == first->file &&
         last[1].span.begin >= last->span.end) {
    ++last;
  }
  return first->file->locate({offsetIn(*first, span.begin, first->span.begin),
                              offsetIn(*last, std::max(span.begin, span.end), last->span.end)});
}

std::optional<GeneratedPosition> SourceMap::toGenerated(const SourceId& id, size_t offset) const {
  const auto source = std::ranges::find(sources, id, &SourceFile::id);
  if (source == sources.end()) return std::nullopt;
  const size_t inCode = (*source)->codeOffset(offset);
  std::optional<GeneratedPosition> atEnd;
  for (size_t file = 0; file < files.size(); ++file) {
    for (const Segment& segment : files[file].segments) {
      if (segment.file != source->get() || inCode < segment.span.begin || inCode > segment.span.end) continue;
      const GeneratedPosition position{
          file, segment.generatedBegin + (segment.copied ? inCode - segment.span.begin : 0)};
      if (inCode < segment.span.end) return position;
      if (!atEnd) atEnd = position;
    }
  }
  return atEnd;
}

}  // namespace oclsp
