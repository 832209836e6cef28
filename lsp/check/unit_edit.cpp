#include "lsp/check/unit_edit.hpp"

#include <algorithm>
#include <tuple>

#include "base/strings.hpp"
#include "lsp/check/unit_preparer.hpp"

namespace oclsp {
namespace {

const FunctionShape* bodyHolding(const TextChange& change, const SourceFile& before,
                                 const SourceFile& after) {
  const auto edited = functionEditedBy(change, before.outline(), after.outline());
  if (!edited || !edited->before->selfContained || !edited->after->selfContained) return nullptr;
  return before.outline().balanced && after.outline().balanced ? edited->after : nullptr;
}

}  // namespace

UnitEdit::UnitEdit(const PreparedUnit& before, const PreparedUnit& after) : before_(before), after_(after) {
  const bool hasSameFiles = sameFiles(before, after);
  for (size_t index = 0; index < after.map.sources.size(); ++index) {
    const SourceFile& now = *after.map.sources[index];
    const SourceFile* old = hasSameFiles ? before.map.sources[index].get() : before.fileAt(now.id());
    if (old == nullptr || old == &now) continue;
    if (!sameText(old->text(), now.text())) edits_.add(now.id(), *old->text(), now.text());
    const TextChange change = changeBetween(old->code(), now.code());
    if (change.empty()) continue;
    body_ = hasSameFiles && changes_.empty() ? bodyHolding(change, *old, now) : nullptr;
    changes_[&now] = {change.replaced.begin, change.replaced.begin + change.insertedSize};
    unbalances_ = unbalances_ || (old->outline().balanced && !now.outline().balanced);
  }
}

bool UnitEdit::touches(const SourceFile& file, Span span) const {
  const auto change = changes_.find(&file);
  return change != changes_.end() && change->second.begin <= span.end && span.begin <= change->second.end;
}

size_t UnitEdit::start(const ReadingOrder& order) const {
  size_t position = npos;
  for (const auto& [file, change] : changes_)
    position = std::min(position, order.first(file->id(), change.begin));
  // With no change of text, an `#include` may have come to mean another file.
  const auto outcome = [](const Include& include) { return std::tie(include.target, include.live); };
  const auto differing = std::ranges::mismatch(before_.includes, after_.includes, {}, outcome, outcome).in2;
  if (differing == after_.includes.end()) return position;
  return std::min(position, differing->at ? order.first(*differing->at) : 0);
}

std::optional<Diagnostic> UnitEdit::rebase(const Diagnostic& diagnostic) const {
  if (after_.fileAt(diagnostic.location.source) == nullptr) return std::nullopt;
  return edits_.rebase(diagnostic);
}

}  // namespace oclsp
