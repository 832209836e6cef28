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

std::string HostString::code(std::string_view file) const {
  std::string text;
  for (const StringPiece& piece : pieces) text += piece.in(file);
  return text;
}

const StringPiece* HostString::pieceAt(size_t offset) const {
  const StringPiece* ending = nullptr;
  for (const StringPiece& piece : pieces) {
    if (piece.span.contains(offset)) return &piece;
    if (piece.span.end == offset && piece.span.size() > 0 && !ending) ending = &piece;
  }
  return ending;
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
