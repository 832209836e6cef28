#include "lsp/diagnostics/diagnostic_store.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

namespace oclsp {
namespace {

bool looksTheSame(const Diagnostic& left, const Diagnostic& right) {
  const auto shown = [](const Diagnostic& each) {
    return std::tie(each.location, each.severity, each.message, each.code, each.devices, each.variants);
  };
  const auto shownOfNote = [](const Note& note) { return std::tie(note.location, note.message); };
  return shown(left) == shown(right) && sameText(left.location.text, right.location.text) &&
         std::ranges::equal(left.notes, right.notes, {}, shownOfNote, shownOfNote);
}

}  // namespace

bool DiagnosticStore::hasChanged(const SourceId& document) const {
  return pending_.contains(document) && pending_.at(document);
}

void DiagnosticStore::publishChanges() {
  std::erase_if(pending_, [this](const auto& entry) {
    const auto& [document, changed] = entry;
    if (gate_ && !gate_(document)) return false;
    if (changed) publish_(document, diagnosticsIn(document));
    return true;
  });
}

std::vector<Diagnostic> DiagnosticStore::diagnosticsIn(const SourceId& document) const {
  if (!shares_.contains(document)) return {};
  const TextPtr text = currentText_(document);
  const auto isCurrent = [&](const Diagnostic& each) {
    // A failure that came before the document was read has an empty text, and must not be hidden.
    return !text || each.location.text->size() == 0 || sameText(each.location.text, text);
  };
  std::vector<Diagnostic> all;
  Coverage checkedOn;
  for (const auto& [producer, share] : shares_.at(document)) {
    std::ranges::copy_if(share.diagnostics, std::back_inserter(all), isCurrent);
    std::ranges::copy(share.checkedOn.devices, std::back_inserter(checkedOn.devices));
    std::ranges::copy(share.checkedOn.variants, std::back_inserter(checkedOn.variants));
  }
  return mergeDiagnostics(std::move(all), [&](const SourceId&) { return checkedOn; });
}

void DiagnosticProducer::replace(const SourceId& document, std::vector<Diagnostic> diagnostics,
                                 Coverage checkedOn) {
  auto& shares = store_.shares_[document];
  auto& own = shares[number_];
  const bool checkedOnDiffers =
      own.checkedOn.devices != checkedOn.devices || own.checkedOn.variants != checkedOn.variants;
  const auto hasDiagnostics = [](const auto& share) { return !share.second.diagnostics.empty(); };
  if (!std::ranges::equal(own.diagnostics, diagnostics, looksTheSame) ||
      (checkedOnDiffers && std::ranges::any_of(shares, hasDiagnostics)))
    store_.markChanged(document);
  own = {std::move(diagnostics), std::move(checkedOn)};
  if (own.diagnostics.empty() && own.checkedOn.devices.empty()) shares.erase(number_);
  if (shares.empty()) store_.shares_.erase(document);
}

void DiagnosticProducer::clear() {
  std::vector<SourceId> documents;
  for (const auto& [document, shares] : store_.shares_) {
    if (shares.contains(number_)) documents.push_back(document);
  }
  for (const SourceId& document : documents) replace(document, {});
}

}  // namespace oclsp
