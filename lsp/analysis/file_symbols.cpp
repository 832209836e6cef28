#include "lsp/analysis/file_symbols.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "lsp/syntax/token_buffer.hpp"

namespace oclsp::analysis {

std::optional<Location> locateIn(const PreparedUnit& prepared, FileSpan place) {
  if (place.file >= prepared.map.files.size()) return std::nullopt;
  return prepared.map.toSource(place.file, place.span());
}

FileSymbols::FileSymbols(PreparedUnit prepared, std::shared_ptr<const Findings> findings, DevicePtr device)
    : prepared_(std::move(prepared)), findings_(std::move(findings)), device_(std::move(device)) {
  for (const Occurrence& occurrence : findings_->occurrences) {
    const std::optional<Location> name = locate(occurrence.site.name);
    if (!name || occurrence.symbol >= findings_->symbols.size()) continue;
    SymbolUse use{name->span, name->span, &findings_->symbols[occurrence.symbol], &occurrence};
    if (occurrence.site.extent != occurrence.site.name) {
      const std::optional<Location> extent = locate(occurrence.site.extent);
      if (extent && extent->source == name->source && extent->span.covers(use.span))
        use.extent = extent->span;
    }
    uses_[name->source].push_back(use);
  }
  const auto order = [](const SymbolUse& use) { return std::tuple(use.span.begin, use.occurrence->pasted); };
  for (auto& [source, uses] : uses_) {
    if (!std::ranges::is_sorted(uses, {}, order)) std::ranges::stable_sort(uses, {}, order);
  }
}

std::string_view FileSymbols::textAt(FileSpan place) const {
  if (place.file >= prepared_.map.files.size()) return {};
  return prepared_.map.files[place.file].text->slice(place.span());
}

const std::vector<SymbolUse>& FileSymbols::usesIn(const SourceId& source) const {
  static const std::vector<SymbolUse> none;
  const auto found = uses_.find(source);
  return found != uses_.end() ? found->second : none;
}

const SymbolUse* FileSymbols::useAt(const SourceId& source, size_t offset) const {
  const std::vector<SymbolUse>& uses = usesIn(source);
  const auto found =
      std::ranges::lower_bound(uses, offset, {}, [](const SymbolUse& use) { return use.span.end; });
  return found != uses.end() && found->span.begin <= offset ? &*found : nullptr;
}

std::vector<Span> FileSymbols::inactiveIn(const SourceId& source) const {
  std::vector<Span> spans;
  for (const FileSpan& place : findings_->skipped) {
    const std::optional<Location> skipped = locate(place);
    if (!skipped || skipped->source != source) continue;
    const SourceFile& file = *prepared_.fileAt(source);
    const Directive* opening = file.tokens().directiveAt(file.codeOffset(skipped->span.begin));
    if (opening == nullptr) continue;
    const std::string_view text = skipped->text->view().substr(0, skipped->span.end);
    const size_t begin = text.find_first_of("\r\n", file.locate(opening->span).span.end);
    const size_t end = text.find_last_of("\r\n");
    if (begin < end) spans.push_back({begin + 1, end});
  }
  // A file that is read twice may have spans that overlap.
  return mergeSpans(std::move(spans));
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

}  // namespace oclsp::analysis
