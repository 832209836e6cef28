#include "lsp/host/helper/flat_text.hpp"

#include <algorithm>
#include <utility>

namespace oclsp::host {

void FlatText::add(const StringPiece& piece) {
  pieces_.push_back(piece);
  starts_.push_back(text_.size());
  text_ += piece.kind == PieceKind::Open ? std::string_view(&openMark, 1) : piece.in(file_);
}

void FlatText::add(const FlatText& other) {
  for (const StringPiece& piece : other.pieces_) add(piece);
}

void FlatText::addGenerated(std::string text, size_t offset) {
  add({PieceKind::Replaced, {offset, offset}, std::move(text)});
}

size_t FlatText::indexAt(size_t offset) const {
  return std::ranges::upper_bound(starts_, offset) - starts_.begin() - 1;
}

Span FlatText::spanInFile(Span span) const {
  const auto byteAt = [&](size_t offset) {
    const size_t index = indexAt(offset);
    const StringPiece& piece = pieces_[index];
    const size_t at = piece.span.begin + (offset - starts_[index]);
    return piece.kind == PieceKind::Copied ? Span{at, at + 1} : piece.span;
  };
  const Span first = byteAt(span.begin);
  return {first.begin, std::max(first.end, byteAt(span.end - 1).end)};
}

bool FlatText::has(PieceKind kind) const {
  return std::ranges::count(pieces_, kind, &StringPiece::kind) > 0;
}

bool FlatText::isConstant() const {
  return std::ranges::none_of(pieces_, &StringPiece::isUncertain);
}

FlatText& TextEditor::cut(Span span) {
  advance(span.begin, true);
  advance(span.end, false);
  return result_;
}

FlatText TextEditor::finish() && {
  advance(original_.text().size(), true);
  return std::move(result_);
}

void TextEditor::advance(size_t end, bool copies) {
  for (; piece_ < original_.pieces_.size(); ++piece_) {
    const size_t begin = original_.starts_[piece_];
    const size_t next =
        piece_ + 1 < original_.starts_.size() ? original_.starts_[piece_ + 1] : original_.text_.size();
    const Span part{std::max(begin, offset_) - begin, std::min(next, end) - begin};
    // A mark has no text, and stays even where the text around it goes.
    if (next == begin || (copies && part.size() > 0)) {
      StringPiece piece = original_.pieces_[piece_];
      if (piece.kind == PieceKind::Copied) {
        piece.span = {piece.span.begin + part.begin, piece.span.begin + part.end};
      } else if (piece.kind != PieceKind::Open) {
        piece.text = piece.text.substr(part.begin, part.size());
      }
      if (flag != nullptr) piece.quoting.*flag = true;
      result_.add(piece);
    }
    if (next > end) break;
  }
  offset_ = end;
}

}  // namespace oclsp::host
