#include "lsp/preprocess/source_writer.hpp"

#include <fmt/core.h>

#include "base/strings.hpp"

namespace oclsp {

void SourceWriter::copy(const SourceFile& file, Span span, std::optional<size_t> inlinedBy) {
  // An empty file still gets a segment, so that it has a place in the generated text.
  if (span.size() > 0 || file.code().empty())
    add({file.code(span), {}}, &file, {0, nullptr, span, true, inlinedBy});
}

void SourceWriter::replace(const SourceFile& file, Span span, std::string text,
                           std::optional<size_t> inlinedBy) {
  if (!text.empty()) add({{}, std::move(text)}, &file, {0, nullptr, span, false, inlinedBy});
}

void SourceWriter::insert(std::string text) {
  add({{}, std::move(text)}, nullptr, {});
}

void SourceWriter::endLine() {
  const std::string_view last = pieces_.empty() ? "\n" : pieces_.back().view();
  // A backslash at the end of a file would join the next file's first line to its last.
  const std::string lineBreaks = trim(last).ends_with('\\') ? "\n\n" : last.ends_with('\n') ? "" : "\n";
  if (lineBreaks.empty()) return;
  const Segment previous = segments_.back();
  add({{}, lineBreaks}, previous.file,
      {0, nullptr, {previous.span.end, previous.span.end}, false, previous.inlinedBy});
}

void SourceWriter::add(Piece piece, const SourceFile* file, Segment segment) {
  segment.generatedBegin = size_;
  segment.file = file != nullptr && !file->id().empty() ? file : nullptr;
  segments_.push_back(segment);
  size_ += piece.view().size();
  pieces_.push_back(std::move(piece));
}

TextPtr SourceWriter::joined() const {
  std::string text;
  text.reserve(size_);
  for (const Piece& piece : pieces_) text += piece.view();
  return makeText(std::move(text));
}

GeneratedFile SourceWriter::finish(std::string name) && {
  return {std::move(name), joined(), std::move(segments_)};
}

GeneratedFile SourceWriter::finishSharing(std::string name, const SourceFile& file) && {
  if (pieces_.size() == 1 && pieces_[0].borrowed.size() == size_ && size_ == file.code().size()) {
    return {std::move(name), file.codeText(), std::move(segments_)};
  }
  std::string key;
  for (size_t index = 0; index < pieces_.size(); ++index) {
    key += fmt::format("{} {} {}\n", segments_[index].span.begin, segments_[index].span.end,
                       pieces_[index].owned);
  }
  return {std::move(name), file.rewritten(key, [&] { return joined(); }), std::move(segments_)};
}

}  // namespace oclsp
