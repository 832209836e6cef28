#include "lsp/preprocess/source_file.hpp"

#include <algorithm>
#include <tuple>

#include "base/limits.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

/// Offsets stay as they are. A NUL would end the source early on some drivers, a byte-order mark is an error
/// anywhere but at the very start, and DOS editors end a file with Ctrl-Z.
TextPtr withoutStrayBytes(TextPtr text) {
  const std::string_view original = text->view();
  std::optional<std::string> cleaned;
  const auto put = [&](size_t offset, std::string_view bytes) {
    if (!cleaned) cleaned = std::string(original);
    cleaned->replace(offset, bytes.size(), bytes);
  };
  if (original.starts_with("\uFEFF")) put(0, "   ");
  if (original.ends_with('\x1A')) put(original.size() - 1, " ");
  for (size_t at = 0; (at = original.find('\0', at)) != npos; ++at) put(at, " ");
  for (size_t at = 0; (at = original.find('\r', at)) != npos; ++at) {
    if (!original.substr(at).starts_with("\r\n")) put(at, "\n");
  }
  return cleaned ? makeText(std::move(*cleaned)) : std::move(text);
}

/// A key `FILE:WORD` holds only in the files of that name, and `FILE:WORD:3` for its third use there.
std::vector<Substitution> wordsToReplace(std::string_view code, const SourceId& id,
                                         const Replacements& replacements) {
  std::vector<std::pair<Span, const Replacements::value_type*>> found;
  const std::string inThisFile = std::string(id.name()) + ":";
  for (const auto& entry : replacements) {
    const std::string_view key = entry.first;
    const std::string_view word =
        key.substr(!id.empty() && key.starts_with(inThisFile) ? inThisFile.size() : 0);
    for (size_t at = 0; (at = findWord(code, word, at)) != npos; ++at)
      found.emplace_back(Span{at, at + word.size()}, &entry);
  }
  // Of two words that start together, the longer wins.
  std::ranges::sort(found, {},
                    [](const auto& match) { return std::pair(match.first.begin, npos - match.first.end); });
  std::vector<Substitution> result;
  size_t bytes = 0;
  std::map<std::string_view, size_t> uses;
  for (const auto& [span, entry] : found) {
    if ((!result.empty() && span.begin < result.back().span.end) || bytes > limits::programBytes) continue;
    const std::string keyOfUse = entry->first + ":" + std::to_string(++uses[entry->first]);
    const auto ofThisUse =
        entry->first.starts_with(inThisFile) ? replacements.find(keyOfUse) : replacements.end();
    result.push_back({span, ofThisUse != replacements.end() ? ofThisUse->second : entry->second});
    bytes += result.back().text.size();
  }
  return result;
}

}  // namespace

SourceFile::SourceFile(SourceId id, TextPtr text, const Replacements& replacements, HostStringPtr string)
    : id_(std::move(id)), text_(std::move(text)), code_(text_), string_(std::move(string)) {
  if (string_) joinPieces(replacements);
  code_ = withoutStrayBytes(code_);
  // Holding these lets the outline share them, if the steps between change nothing.
  const auto written = TokenBuffer::of(code_);
  if (!id_.isRegion()) wrapping_ = readWrapping(*written);
  if (wrapping_) code_ = wrapping_->code;
  if (const auto words = wordsToReplace(code(), id_, replacements); !words.empty()) substitute(words);
  outline_ = outlineOf(*TokenBuffer::of(code_));
}

const TokenBuffer& SourceFile::tokens() const {
  std::call_once(lexed_, [this] { tokens_ = TokenBuffer::of(code_); });
  return *tokens_;
}

void SourceFile::joinPieces(const Replacements& replacements) {
  if (!replacements.empty()) {
    HostString given = *string_;
    for (StringPiece& piece : given.pieces) {
      const auto value = replacements.find(piece.key());
      if (value == replacements.end() || !piece.isField()) continue;
      piece.kind = PieceKind::Replaced;
      piece.text = value->second;
    }
    string_ = std::make_shared<const HostString>(std::move(given));
  }
  const std::vector<StringPiece>& pieces = string_->pieces;
  std::string joined;
  for (const StringPiece& piece : pieces) {
    if (piece.span.size() > 0) piecesInText_.push_back(pieceStarts_.size());
    pieceStarts_.push_back(joined.size());
    joined += piece.in(text_->view());
  }
  pieceStarts_.push_back(joined.size());
  // Of a literal that is used twice, the first use comes last, and so is the one that is found.
  std::ranges::sort(piecesInText_, {}, [&](size_t index) {
    return std::tuple(pieces[index].span.begin, pieces[index].kind == PieceKind::Copied, npos - index);
  });
  code_ = makeText(std::move(joined));
}

void SourceFile::substitute(const std::vector<Substitution>& substitutions) {
  std::string result;
  size_t copied = 0;
  for (const auto& [span, text] : substitutions) {
    result += code({copied, span.begin});
    replaced_.push_back({span, {result.size(), result.size() + text.size()}});
    result += text;
    copied = span.end;
  }
  code_ = makeText(std::move(result.append(code().substr(copied))));
}

Span SourceFile::beforeSubstitutions(Span span) const {
  const auto undo = [&](size_t offset, bool isEnd) {
    const auto next = std::ranges::upper_bound(
        replaced_, offset, {}, [&](const Replaced& each) { return each.after.begin + (isEnd ? 1 : 0); });
    if (next == replaced_.begin()) return offset;
    const auto& [before, after] = *std::prev(next);
    if (offset >= after.end) return before.end + (offset - after.end);
    return isEnd ? before.end : before.begin;
  };
  if (replaced_.empty()) return span;
  const size_t begin = undo(span.begin, false);
  return {begin, std::max(begin, undo(span.end, true))};
}

size_t SourceFile::afterSubstitutions(size_t offset) const {
  const auto next =
      std::ranges::upper_bound(replaced_, offset, {}, [](const Replaced& each) { return each.before.begin; });
  if (next != replaced_.begin()) {
    const auto& [before, after] = *std::prev(next);
    offset = offset >= before.end ? after.end + (offset - before.end) : after.begin;
  }
  return std::min(offset, code_->size());
}

Span SourceFile::codeOfPiece(size_t index) const {
  return {afterSubstitutions(pieceStarts_[index]), afterSubstitutions(pieceStarts_[index + 1])};
}

Location SourceFile::locate(Span span) const {
  span = beforeSubstitutions(span);
  if (!string_ || string_->pieces.empty()) return {id_, text_, span};
  const size_t size = pieceStarts_.back();
  // Where the byte at `offset` is written, and with `isWhole` the rest of its piece too.
  const auto written = [&](size_t offset, bool isWhole) {
    const size_t index =
        std::upper_bound(pieceStarts_.begin(), pieceStarts_.end() - 1, offset) - pieceStarts_.begin() - 1;
    const StringPiece& piece = string_->pieces[index];
    const size_t at = std::min(piece.span.begin + (offset - pieceStarts_[index]), piece.span.end);
    return piece.kind != PieceKind::Copied
               ? piece.span
               : Span{at, isWhole ? piece.span.end : std::min(at + 1, piece.span.end)};
  };
  const size_t last =
      written(std::min(std::max<size_t>(span.end, 1), std::max<size_t>(size, 1)) - 1, false).end;
  if (span.begin >= size) return {id_, text_, {last, last}};
  const Span first = written(span.begin, true);
  if (span.size() == 0) return {id_, text_, {first.begin, first.begin}};
  // The string may go on in an earlier part of the file.
  return {id_, text_, {first.begin, last > first.begin ? last : first.end}};
}

size_t SourceFile::codeOffset(size_t offset) const {
  if (!string_) return afterSubstitutions(offset);
  const auto next = std::ranges::upper_bound(piecesInText_, offset, {},
                                             [&](size_t index) { return string_->pieces[index].span.begin; });
  if (next == piecesInText_.begin()) return 0;
  const size_t index = *std::prev(next);
  const StringPiece& piece = string_->pieces[index];
  if (offset >= piece.span.end) return afterSubstitutions(pieceStarts_[index + 1]);
  return afterSubstitutions(pieceStarts_[index] +
                            (piece.kind == PieceKind::Copied ? offset - piece.span.begin : 0));
}

}  // namespace oclsp
