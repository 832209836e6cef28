#include "lsp/preprocess/abridge.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace oclsp {
namespace {

/// A span of a file's code that is replaced by line breaks.
struct Cut {
  Span span;
  size_t lineBreaks = 0;
  bool takesFiller = false;
};

void addCuts(std::vector<Cut>& cuts, const SourceFile& file, const FunctionShape& function) {
  const Span inside{function.body.begin + 1, function.body.end - 1};
  if (function.selfContained) {
    cuts.push_back({inside, function.bodyLineBreaks, true});
    return;
  }
  const auto cut = [&](Span span) {
    cuts.push_back(
        {span, static_cast<size_t>(std::ranges::count(file.code(span), '\n')), span.begin == inside.begin});
  };
  const std::vector<Directive>& directives = file.outline().directives;
  size_t from = inside.begin;
  auto directive =
      std::ranges::lower_bound(directives, from, {}, [](const Directive& d) { return d.span.begin; });
  for (; directive != directives.end() && inside.covers(directive->span); ++directive) {
    const DirectiveKind kind = directive->kind;
    if (!isConditional(kind) && !affectsMacros(kind)) continue;
    cut({from, directive->span.begin});
    from = directive->span.end;
  }
  cut({from, inside.end});
}

bool canBeDropped(const SourceFile& file, const FunctionShape& function) {
  const std::vector<Directive>& directives = file.outline().directives;
  const auto next = std::ranges::lower_bound(directives, function.extent.begin, {},
                                             [](const Directive& d) { return d.span.begin; });
  return (function.body.size() == 0 || function.selfContained) &&
         (next == directives.end() || next->span.begin >= function.extent.end);
}

class FileAbridger {
 public:
  FileAbridger(const GeneratedFile& whole, std::string_view filler) : whole_(whole), filler_(filler) {}

  void add(size_t index, const std::vector<Cut>& cuts) {
    const Segment& segment = whole_.segments[index];
    const size_t end =
        index + 1 < whole_.segments.size() ? whole_.segments[index + 1].generatedBegin : whole_.text->size();
    const std::string_view text = whole_.text->slice({segment.generatedBegin, end});
    auto cut =
        std::ranges::upper_bound(cuts, segment.span.begin, {}, [](const Cut& c) { return c.span.end; });
    if (!segment.copied) {
      if (cut == cuts.end() || !cut->span.covers(segment.span)) append(segment, segment.span, false, text);
      return;
    }
    const auto copy = [&](Span span) {
      if (span.begin < span.end)
        append(segment, span, true, text.substr(span.begin - segment.span.begin, span.size()));
    };
    size_t from = segment.span.begin;
    for (; cut != cuts.end() && cut->span.begin < segment.span.end; ++cut) {
      if (cut->span.begin >= from) {
        copy({from, cut->span.begin});
        append(segment, cut->span, false, cut->takesFiller ? filler_ : "");
        text_.append(cut->lineBreaks, '\n');
      }
      from = cut->span.end;
    }
    copy({from, segment.span.end});
  }

  GeneratedFile finish() && { return {whole_.name, makeText(std::move(text_)), std::move(segments_)}; }

 private:
  void append(const Segment& origin, Span span, bool copied, std::string_view text) {
    segments_.push_back({text_.size(), origin.file, span, copied, origin.inlinedBy});
    text_ += text;
  }

  const GeneratedFile& whole_;
  std::string_view filler_;
  std::string text_;
  std::vector<Segment> segments_;
};

using CutsByFile = std::unordered_map<const SourceFile*, std::vector<Cut>>;

PreparedUnit withCuts(PreparedUnit prepared, CutsByFile& cuts, std::string_view filler) {
  for (GeneratedFile& file : prepared.map.files) {
    if (std::ranges::all_of(file.segments,
                            [&](const Segment& segment) { return cuts[segment.file].empty(); }))
      continue;
    FileAbridger abridger(file, filler);
    for (size_t index = 0; index < file.segments.size(); ++index)
      abridger.add(index, cuts[file.segments[index].file]);
    file = std::move(abridger).finish();
  }
  prepared.takeSourceFromMap();
  return prepared;
}

}  // namespace

PreparedUnit withoutBodies(PreparedUnit prepared, const BodyFilter& leaveOut, std::string_view filler,
                           const BodyFilter& dropWhole) {
  CutsByFile cuts;
  for (const SourcePtr& file : prepared.map.sources) {
    for (const FunctionShape& function : file->outline().functions) {
      if (dropWhole && canBeDropped(*file, function) && dropWhole(*file, function)) {
        cuts[file.get()].push_back({function.extent});
      } else if (function.body.size() > 2 && leaveOut(*file, function)) {
        addCuts(cuts[file.get()], *file, function);
      }
    }
  }
  return withCuts(std::move(prepared), cuts, filler);
}

PreparedUnit withDeclarationsOnly(PreparedUnit prepared, const BodyFilter& leaveOut) {
  CutsByFile cuts;
  for (const SourcePtr& file : prepared.map.sources) {
    for (const FunctionShape& function : file->outline().functions) {
      if (function.body.size() > 0 && leaveOut(*file, function))
        cuts[file.get()].push_back({function.body, function.bodyLineBreaks, true});
    }
  }
  return withCuts(std::move(prepared), cuts, ";");
}

size_t appendStop(PreparedUnit& prepared) {
  // An undeclared name would do too, but sends clang looking through every built-in for a correction.
  constexpr std::string_view stop = "typedef char oclsp_front_end_only[-1];\n";
  GeneratedFile& main = prepared.map.files.front();
  const size_t offset = main.text->size();
  main.segments.push_back({offset});
  std::string text;
  text.reserve(offset + stop.size());
  main.text = makeText(std::move(text.append(main.text->view()).append(stop)));
  prepared.takeSourceFromMap();
  return main.text->lineOf(offset) + 1;
}

}  // namespace oclsp
