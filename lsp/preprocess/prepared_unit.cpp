#include "lsp/preprocess/prepared_unit.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "lsp/preprocess/source_file.hpp"

namespace oclsp {
namespace {

Span firstLineOf(std::string_view text) {
  const std::string_view rest = trim(text.substr(text.starts_with("\uFEFF") ? 3 : 0));
  const size_t begin = rest.empty() ? 0 : rest.data() - text.data();
  return {begin, begin + trim(rest.substr(0, rest.find_first_of("\r\n"))).size()};
}

}  // namespace

void PreparedUnit::takeSourceFromMap() {
  source.main = map.files.front().text;
  source.headers.clear();
  for (size_t index = 1; index < map.files.size(); ++index) {
    source.headers.push_back({map.files[index].name, map.files[index].text});
  }
}

bool lacksHeader(const PreparedUnit& prepared) {
  return std::ranges::any_of(prepared.includes,
                             [](const Include& include) { return include.live && include.target.empty(); });
}

const SourceFile* PreparedUnit::fileAt(const SourceId& id) const {
  const auto found = std::ranges::find(map.sources, id, &SourceFile::id);
  return found == map.sources.end() ? nullptr : found->get();
}

const FunctionShape* PreparedUnit::bodyAt(const Location& place) const {
  const SourceFile* file = fileAt(place.source);
  if (file == nullptr) return nullptr;
  // The closing brace counts, since a missing return is reported there.
  const size_t offset = file->codeOffset(place.span.begin);
  return file->outline().bodyAround({offset, offset});
}

bool PreparedUnit::reads(const SourceId& id) const {
  return std::ranges::find(unit.fragments, id, &Fragment::source) != unit.fragments.end() ||
         std::ranges::any_of(includes,
                             [&](const Include& include) { return include.live && include.target == id; });
}

bool PreparedUnit::seemsReached(size_t sourceIndex, size_t offset) const {
  const auto after = std::ranges::upper_bound(skipped[sourceIndex], offset, {}, &Span::end);
  return after == skipped[sourceIndex].end() || !after->contains(offset);
}

TextPtr PreparedUnit::textOf(const SourceId& id) const {
  const SourceFile* file = fileAt(id);
  return file != nullptr ? file->text() : nullptr;
}

Location PreparedUnit::top() const {
  const SourceFile* file = fileAt(unit.source);
  if (file != nullptr && unit.source.isRegion()) return file->locate(firstLineOf(file->code()));
  return topOf(unit.source, file != nullptr ? file->text() : makeText(""));
}

std::vector<FunctionSite> PreparedUnit::functions(std::string_view name) const {
  std::vector<FunctionSite> sites;
  for (size_t index = 0; index < map.sources.size(); ++index) {
    const SourceFile& file = *map.sources[index];
    for (const FunctionShape& shape : file.outline().functions) {
      if (!name.empty() && file.code(shape.name) != name) continue;
      sites.push_back({file.locate(shape.name), file.locate(shape.extent).span, shape.body.size() > 0,
                       shape.isKernel, shape.isLocal, seemsReached(index, shape.name.begin)});
    }
  }
  std::ranges::stable_partition(sites, &FunctionSite::live);
  return sites;
}

std::vector<Location> PreparedUnit::occurrences(std::string_view identifier) const {
  std::vector<Location> live;
  std::vector<Location> others;
  for (size_t index = 0; index < map.sources.size(); ++index) {
    const SourceFile& file = *map.sources[index];
    if (findWord(file.code(), identifier) == std::string_view::npos) continue;
    for (const TokenRef token : file.tokens().all()) {
      if (token.is(identifier))
        (seemsReached(index, token.span.begin) ? live : others).push_back(file.locate(token.span));
    }
  }
  live.insert(live.end(), others.begin(), others.end());
  return live;
}

Location topOf(SourceId id, TextPtr text) {
  const Span line = firstLineOf(text->view());
  return {std::move(id), std::move(text), line};
}

}  // namespace oclsp
