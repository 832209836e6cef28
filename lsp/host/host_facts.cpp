#include "lsp/host/host_facts.hpp"

#include <algorithm>

namespace oclsp {
namespace {

template <typename Visit>
void forEachSpan(HostFacts& facts, Visit visit) {
  for (HostString& string : facts.strings) {
    for (StringPiece& piece : string.pieces) visit(piece.span);
    if (string.builtAt) visit(*string.builtAt);
  }
  for (KernelMention& mention : facts.mentions) {
    visit(mention.name);
    for (HostArgument& argument : mention.arguments) visit(argument.at);
    for (ArgumentList& list : mention.lists) visit(list.at);
    for (Span& launch : mention.launches) visit(launch);
  }
}

const StringPiece* copiedPieceAround(const HostFacts& facts, Span span) {
  for (const HostString& string : facts.strings) {
    for (const StringPiece& piece : string.pieces) {
      if (piece.kind == PieceKind::Copied && piece.span.covers(span)) return &piece;
    }
  }
  return nullptr;
}

}  // namespace

HostString HostString::withWord(std::span<const Span> spans, const std::string& word) const {
  HostString changed = *this;
  changed.pieces.clear();
  for (StringPiece piece : pieces) {
    auto span = std::ranges::lower_bound(spans, piece.span.begin, {}, &Span::begin);
    for (; piece.kind == PieceKind::Copied && span != spans.end() && piece.span.covers(*span); ++span) {
      changed.pieces.push_back({PieceKind::Copied, {piece.span.begin, span->begin}});
      changed.pieces.push_back({PieceKind::Replaced, *span, word});
      piece.span.begin = span->end;
    }
    changed.pieces.push_back(std::move(piece));
  }
  return changed;
}

std::optional<HostFacts> afterEditInLiteral(HostFacts facts, const Text& before, const Text& after) {
  const TextChange change = changeBetween(before.view(), after.view());
  const Span replaced = change.replaced;
  const StringPiece* piece = copiedPieceAround(facts, replaced);
  if (piece == nullptr || !piece->quoting.isInert(before.slice(replaced)) ||
      !piece->quoting.isInert(after.slice({replaced.begin, replaced.begin + change.insertedSize})))
    return std::nullopt;
  const Span edited = piece->span;
  // Another program may cut the same literal into other pieces.
  bool overlaps = false;
  forEachSpan(facts, [&](Span& span) {
    if (span.covers(edited)) {
      span.end = change.shifted(span.end);
    } else if (span.begin >= edited.end) {
      span = {change.shifted(span.begin), change.shifted(span.end)};
    } else {
      overlaps = overlaps || span.end > edited.begin;
    }
  });
  return overlaps ? std::nullopt : std::optional(std::move(facts));
}

}  // namespace oclsp
