#include "lsp/language/completer.hpp"

#include <algorithm>
#include <iterator>

#include "base/strings.hpp"
#include "lsp/language/excerpt.hpp"
#include "lsp/source/abridge.hpp"

namespace oclsp::language {
namespace {

/// Where the word at `offset` of `asked` begins in `now`, as the user may have typed on meanwhile.
size_t wordStart(const TextPtr& asked, size_t offset, const TextPtr& now) {
  offset = std::min(offset, asked->size());
  while (offset > 0 && isIdentifierChar(asked->view()[offset - 1])) --offset;
  if (asked == now) return offset;
  const TextChange change = changeBetween(asked->view(), now->view());
  return offset > change.replaced.begin ? change.shifted(std::max(offset, change.replaced.end)) : offset;
}

/// The end of the last function before `offset`, which is found even if the one at `offset` is unfinished.
size_t endOfEarlierFunctions(const SourceFile& file, size_t offset) {
  const std::vector<FunctionShape>& functions = file.outline().functions;
  const auto after =
      std::ranges::upper_bound(functions, offset, {}, [](const auto& f) { return f.extent.end; });
  return after == functions.begin() ? 0 : std::prev(after)->extent.end;
}

std::string declarationsBefore(const SourceFile& file, size_t end) {
  std::string text;
  size_t from = 0;
  for (const FunctionShape& function : file.outline().functions) {
    if (function.extent.end > end || !function.selfContained) continue;
    text += file.code({from, function.body.begin});
    from = function.body.end;
  }
  return text += file.code({from, end});
}

bool followsMemberAccess(std::string_view before) {
  return trim(before).ends_with('.') || trim(before).ends_with("->");
}

}  // namespace

bool Completer::Functions::cover(const Functions& other) const {
  const auto same = [this](const SourcePtr& left, const SourcePtr& right) {
    return left->path() == right->path() && (left->path() == path || sameText(left->text(), right->text()));
  };
  return path == other.path && subject.target == other.subject.target && macrosKnown == other.macrosKnown &&
         declarations.starts_with(other.declarations) &&
         subject.assembly->unit == other.subject.assembly->unit &&
         std::ranges::equal(subject.assembly->map.sources, other.subject.assembly->map.sources, same);
}

Task<Completions> Completer::complete(std::string path, TextPtr text, size_t offset) {
  auto preparing = reader_.subjectFor(path);
  const Subject subject = co_await preparing;
  const Assembly& assembly = *subject.assembly;
  const SourceFile* file = assembly.fileAt(path);
  if (file == nullptr || !text || !assembly.problem.empty()) co_return Completions{};
  offset = wordStart(text, offset, file->text());
  const size_t cursor = file->codeOffset(offset);
  const Span piece{endOfEarlierFunctions(*file, cursor), cursor};
  Functions here{subject, path, subject.target->macros().size(), declarationsBefore(*file, piece.begin)};
  const std::shared_ptr<const Functions> known = functions_ && functions_->cover(here) ? functions_ : nullptr;

  if (!known && !followsMemberAccess(file->code(piece))) {
    const auto apart = [&](const SourceFile& source, const FunctionShape& function) {
      return &source != file || function.extent.end <= cursor;
    };
    const Assembly abridged = withoutBodies(assembly, apart, "");
    auto asking = ask(subject, abridged, path, offset);
    Completions all = co_await asking;
    std::ranges::copy_if(all.candidates, std::back_inserter(here.candidates),
                         [](const Candidate& candidate) { return candidate.kind == SymbolKind::Function; });
    if (all.takesValue) functions_ = std::make_shared<const Functions>(std::move(here));
    co_return all;
  }

  Excerpt excerpt = excerptOf(assembly, file, piece, namesReachedFrom(file->code(piece), assembly));
  auto asking = ask(subject, excerpt.assembly, path, offset);
  Completions completions = co_await asking;
  if (!known || !completions.takesValue) co_return completions;
  for (const Candidate& candidate : completions.candidates) excerpt.omitted.erase(candidate.name);
  std::ranges::copy_if(known->candidates, std::back_inserter(completions.candidates),
                       [&](const Candidate& candidate) { return excerpt.omitted.contains(candidate.name); });
  co_return completions;
}

Task<Completions> Completer::ask(const Subject& subject, const Assembly& abridged, const std::string& path,
                                 size_t offset) {
  const std::optional<GeneratedPosition> cursor = abridged.map.toGenerated(path, offset);
  if (!cursor) co_return Completions{};
  Inquiry inquiry = subject.inquiryAbout(abridged, Lane::Completion);
  inquiry.question.cursor = {static_cast<uint32_t>(cursor->file), static_cast<uint32_t>(cursor->offset)};
  // The compiler reads no further than the cursor, so the question stays the same while a word is typed.
  TextPtr& cut = inquiry.texts[cursor->file];
  cut = makeText(std::string(cut->view().substr(0, cursor->offset)) + "\n");
  if (latest_ && latest_->first.sameAs(inquiry)) co_return latest_->second;

  auto asking = reader_.ask(inquiry);
  const std::optional<std::string> answer = co_await asking;
  std::optional<Completions> completions = answer ? restored<Completions>(*answer) : std::nullopt;
  if (!completions) co_return Completions{};
  co_return latest_.emplace(std::move(inquiry), std::move(*completions)).second;
}

}  // namespace oclsp::language
