#include "lsp/language/completer.hpp"

#include <algorithm>
#include <utility>

#include "base/strings.hpp"
#include "lsp/language/excerpt.hpp"
#include "lsp/project/project.hpp"

namespace oclsp::language {
namespace {

constexpr size_t answersKept = 8;

/// Where the word at `offset` of `asked` begins in `now`, as the user may have typed on meanwhile.
size_t wordStart(const TextPtr& asked, size_t offset, const TextPtr& now) {
  offset = std::min(offset, asked->size());
  while (offset > 0 && isIdentifierChar(asked->view()[offset - 1])) --offset;
  if (asked == now) return offset;
  const TextChange change = changeBetween(asked->view(), now->view());
  return offset > change.replaced.begin ? change.shifted(std::max(offset, change.replaced.end)) : offset;
}

/// The file's code before the place, less what libclang is not shown of it. It stays the same while a word is
/// typed.
std::string contextOf(const ScopeView& view) {
  const SourceFile& file = *view.file(view.own()).file;
  std::string text;
  size_t from = 0;
  const auto pass = [&](Span span) {
    text += file.code({std::exchange(from, span.end), span.begin});
    text += '\0';
  };
  for (const FunctionShape& function : file.outline().functions) {
    if (function.extent.end <= view.offset() && function.selfContained) pass(function.body);
  }
  std::ranges::for_each(view.computationsBefore(), pass);
  return text += file.code({from, view.offset()});
}

/// libclang's completion has no comments for macros, and spells an array parameter as a pointer.
void describeAsTheScopeDoes(Candidate& candidate, const ScopeView& view) {
  if (candidate.kind != SymbolKind::Function && candidate.kind != SymbolKind::Macro) return;
  const auto declared = view.declarationsOf(candidate.name);
  if (!declared || declared->size() != 1) return;
  const Symbol& symbol = *declared->front();
  if ((symbol.kind == SymbolKind::Macro) != (candidate.kind == SymbolKind::Macro) ||
      symbol.signature.label.empty() != candidate.signature.label.empty()) {
    return;
  }
  candidate.signature = symbol.signature;
  candidate.documentation = symbol.summary;
}

}  // namespace

const Completer::Answer* Completer::recall(const std::string& path, const TextPtr& text, size_t offset) {
  const TextPtr now = reader_.project().textOf(path);
  if (answers_.empty() || answers_.back().path != path || !now) return nullptr;
  const std::optional<ScopeView> view =
      scopes_.knownSince(answers_.back().subject, path, wordStart(text, offset, now));
  if (!view) return nullptr;
  const auto found = std::ranges::find(answers_, contextOf(*view), &Answer::context);
  return found != answers_.end() && found->completions.owner == view->scope() ? &*found : nullptr;
}

void Completer::remember(Answer answer) {
  const auto isAlike = [&](const SourcePtr& left, const SourcePtr& right) {
    return left == right || (left->path() == answer.path && right->path() == answer.path);
  };
  std::erase_if(answers_, [&](const Answer& earlier) {
    return earlier.path != answer.path || earlier.completions.owner != answer.completions.owner ||
           !std::ranges::equal(earlier.subject.assembly->map.sources, answer.subject.assembly->map.sources,
                               isAlike);
  });
  if (answers_.size() == answersKept) answers_.pop_front();
  answers_.push_back(std::move(answer));
}

Task<Completions> Completer::complete(std::string path, TextPtr text, size_t offset) {
  if (!text) co_return Completions{};
  if (const Answer* known = recall(path, text, offset)) co_return known->completions;
  auto preparing = reader_.subjectFor(path);
  const Subject subject = co_await preparing;
  const SourceFile* file = subject.assembly->fileAt(path);
  if (file == nullptr) co_return Completions{};
  offset = wordStart(text, offset, file->text());
  auto viewing = scopes_.viewFrom(subject, path, offset);
  const std::optional<ScopeView> view = co_await viewing;
  if (!view) co_return Completions{};

  Excerpt excerpt = excerptOf(*subject.assembly, *view, Reach::UpToPlace);
  const std::optional<GeneratedPosition> cursor = excerpt.assembly.map.toGenerated(path, offset);
  if (!cursor) co_return Completions{};
  Inquiry inquiry = subject.inquiryAbout(excerpt.assembly, Lane::Completion);
  inquiry.question.cursor = {static_cast<uint32_t>(cursor->file), static_cast<uint32_t>(cursor->offset)};
  TextPtr& cut = inquiry.texts[cursor->file];
  cut = makeText(std::string(cut->view().substr(0, cursor->offset)) + "\n");
  auto asking = reader_.ask(inquiry);
  const std::optional<std::string> answer = co_await asking;
  std::optional<Completions> completions = answer ? restored<Completions>(*answer) : std::nullopt;
  if (!completions) co_return Completions{};

  std::erase_if(excerpt.omitted, [&](const Listing& listing) {
    return std::ranges::find(completions->welcome, listing.kind) == completions->welcome.end();
  });
  for (Candidate& candidate : completions->candidates) describeAsTheScopeDoes(candidate, *view);
  completions->omitted = std::move(excerpt.omitted);
  completions->owner = view->scope();
  remember({subject, path, contextOf(*view), *completions});
  co_return std::move(*completions);
}

}  // namespace oclsp::language
