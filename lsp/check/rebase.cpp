#include "lsp/check/rebase.hpp"

#include "base/strings.hpp"

namespace oclsp {

FileEdit::FileEdit(SourceId source, const Text& before, TextPtr after)
    : source_(std::move(source)),
      after_(std::move(after)),
      change_(changeBetween(before.view(), after_->view())) {
  const size_t newEnd = change_.replaced.begin + change_.insertedSize;
  while (!change_.empty() && slack_ < change_.replaced.begin &&
         before.view()[change_.replaced.end - slack_ - 1] == after_->view()[newEnd - slack_ - 1]) {
    ++slack_;
  }
}

std::optional<Location> FileEdit::rebase(const Location& location) const {
  if (location.source != source_) return location;
  Span span = location.span;
  if (!change_.empty() && span.end > change_.replaced.begin) {
    if (span.begin + slack_ < change_.replaced.end) return std::nullopt;
    span = {change_.shifted(span.begin), change_.shifted(span.end)};
  }
  const auto joinsWord = [](std::string_view text, size_t offset) {
    return offset > 0 && offset < text.size() && isIdentifierChar(text[offset - 1]) &&
           isIdentifierChar(text[offset]);
  };
  if (joinsWord(after_->view(), span.begin) || joinsWord(after_->view(), span.end)) return std::nullopt;
  return Location{source_, after_, span};
}

std::optional<Diagnostic> FileEdit::rebase(Diagnostic diagnostic) const {
  std::optional<Location> location = rebase(diagnostic.location);
  if (!location) return std::nullopt;
  if (location->source == source_ && !change_.empty()) diagnostic.cure.reset();
  diagnostic.location = std::move(*location);
  for (Note& note : diagnostic.notes) {
    if (note.location) note.location = rebase(*note.location);
  }
  return diagnostic;
}

void FileEdits::add(const SourceId& source, const Text& before, TextPtr after) {
  edits_.try_emplace(source, source, before, std::move(after));
}

std::optional<Diagnostic> FileEdits::rebase(Diagnostic diagnostic) const {
  std::optional<Diagnostic> moved = std::move(diagnostic);
  for (const auto& [source, edit] : edits_) {
    if (moved) moved = edit.rebase(std::move(*moved));
  }
  return moved;
}

}  // namespace oclsp
