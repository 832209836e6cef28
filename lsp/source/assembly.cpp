#include "lsp/source/assembly.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "lsp/source/lexer.hpp"
#include "lsp/source/source_file.hpp"

namespace oclsp {
namespace {

bool isLive(const std::vector<Span>& skipped, size_t offset) {
  const auto after = std::ranges::upper_bound(skipped, offset, {}, &Span::end);
  return after == skipped.end() || !after->contains(offset);
}

}  // namespace

void Assembly::takeSourceFromMap() {
  source.main = map.files.front().text;
  source.headers.clear();
  for (size_t index = 1; index < map.files.size(); ++index) {
    source.headers.push_back({map.files[index].name, map.files[index].text});
  }
}

const SourceFile* Assembly::fileAt(std::string_view path) const {
  const auto found = std::ranges::find(map.sources, path, &SourceFile::path);
  return found == map.sources.end() ? nullptr : found->get();
}

bool Assembly::reads(std::string_view path) const {
  return std::ranges::find(unit.fragments, path, &Fragment::path) != unit.fragments.end() ||
         std::ranges::any_of(includes,
                             [&](const Include& include) { return include.live && include.target == path; });
}

TextPtr Assembly::textOf(std::string_view path) const {
  const SourceFile* file = fileAt(path);
  return file != nullptr ? file->text() : nullptr;
}

Location Assembly::top() const {
  const TextPtr text = textOf(unit.path);
  return topOf(unit.path, text ? text : makeText(""));
}

std::vector<FunctionSite> Assembly::functions(std::string_view name) const {
  std::vector<FunctionSite> sites;
  for (size_t index = 0; index < map.sources.size(); ++index) {
    const SourceFile& file = *map.sources[index];
    for (const FunctionShape& shape : file.outline().functions) {
      if (!name.empty() && file.code(shape.name) != name) continue;
      sites.push_back({file.locate(shape.name), file.locate(shape.extent).span, shape.body.size() > 0,
                       shape.isKernel, shape.isLocal, isLive(skipped[index], shape.name.begin)});
    }
  }
  std::ranges::stable_partition(sites, &FunctionSite::live);
  return sites;
}

std::vector<Location> Assembly::occurrences(std::string_view identifier) const {
  std::vector<Location> live;
  std::vector<Location> others;
  for (size_t index = 0; index < map.sources.size(); ++index) {
    const SourceFile& file = *map.sources[index];
    if (findWord(file.code(), identifier) == std::string_view::npos) continue;
    Lexer lexer(file.code());
    for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
      if (token.is(identifier))
        (isLive(skipped[index], token.span.begin) ? live : others).push_back(file.locate(token.span));
    }
  }
  live.insert(live.end(), others.begin(), others.end());
  return live;
}

Location topOf(std::string path, TextPtr text) {
  const std::string_view all = text->view();
  const std::string_view rest = trim(all.substr(all.starts_with("\uFEFF") ? 3 : 0));
  const size_t begin = rest.empty() ? 0 : rest.data() - all.data();
  const size_t length = trim(rest.substr(0, rest.find_first_of("\r\n"))).size();
  return {std::move(path), std::move(text), {begin, begin + length}};
}

}  // namespace oclsp
