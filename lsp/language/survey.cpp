#include "lsp/language/survey.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "lsp/source/lexer.hpp"

namespace oclsp::language {

Survey::Survey(Assembly assembly, Findings findings, DevicePtr device)
    : assembly_(std::move(assembly)), findings_(std::move(findings)), device_(std::move(device)) {
  for (const Occurrence& occurrence : findings_.occurrences) {
    const std::optional<Location> name = locate(occurrence.site.name);
    if (!name || occurrence.symbol >= findings_.symbols.size()) continue;
    Use use{name->span, name->span, &findings_.symbols[occurrence.symbol], &occurrence};
    if (occurrence.site.extent != occurrence.site.name) {
      const std::optional<Location> extent = locate(occurrence.site.extent);
      if (extent && extent->path == name->path && extent->span.covers(use.span)) use.extent = extent->span;
    }
    uses_[name->path].push_back(use);
  }
  const auto order = [](const Use& use) { return std::tuple(use.span.begin, use.occurrence->pasted); };
  for (auto& [path, uses] : uses_) {
    if (!std::ranges::is_sorted(uses, {}, order)) std::ranges::stable_sort(uses, {}, order);
  }
}

std::optional<Location> Survey::locate(Place place) const {
  if (place.file >= assembly_.map.files.size()) return std::nullopt;
  return assembly_.map.toSource(place.file, place.span());
}

std::string_view Survey::textAt(Place place) const {
  if (place.file >= assembly_.map.files.size()) return {};
  return assembly_.map.files[place.file].text->slice(place.span());
}

const std::vector<Use>& Survey::usesIn(const std::string& path) const {
  static const std::vector<Use> none;
  const auto found = uses_.find(path);
  return found != uses_.end() ? found->second : none;
}

const Use* Survey::useAt(const std::string& path, size_t offset) const {
  const std::vector<Use>& uses = usesIn(path);
  const auto found = std::ranges::lower_bound(uses, offset, {}, [](const Use& use) { return use.span.end; });
  return found != uses.end() && found->span.begin <= offset ? &*found : nullptr;
}

std::vector<Span> Survey::inactiveIn(const std::string& path) const {
  std::vector<Span> spans;
  for (const Place& place : findings_.skipped) {
    const std::optional<Location> skipped = locate(place);
    if (!skipped || skipped->path != path) continue;
    const std::string_view text = skipped->text->view().substr(0, skipped->span.end);
    Lexer lexer(text, skipped->span.begin);
    Token token = lexer.next();
    size_t conditionEnd = token.span.end;
    for (token = lexer.next(); token.kind != TokenKind::End && !token.startsLine; token = lexer.next()) {
      conditionEnd = token.span.end;
    }
    const size_t begin = text.find_first_of("\r\n", conditionEnd);
    const size_t end = text.find_last_of("\r\n");
    if (begin < end) spans.push_back({begin + 1, end});
  }
  std::ranges::sort(spans);
  // A file that is read twice may have spans that overlap.
  std::vector<Span> apart;
  for (const Span span : spans) {
    if (apart.empty() || apart.back().end < span.begin) apart.push_back(span);
    apart.back().end = std::max(apart.back().end, span.end);
  }
  return apart;
}

bool isInactive(const std::vector<Span>& inactive, Span span) {
  const auto found = std::ranges::lower_bound(inactive, span.end, {}, &Span::end);
  return found != inactive.end() && found->covers(span);
}

bool sameSymbol(const Symbol& left, const Symbol& right) {
  return &left == &right ||
         (left.kind == SymbolKind::Macro && right.kind == left.kind && left.name == right.name);
}

bool isLocal(const Symbol& symbol) {
  return symbol.scope && symbol.kind != SymbolKind::Field && !symbol.external;
}

}  // namespace oclsp::language
