#include "lsp/language/file_scope.hpp"

#include <algorithm>
#include <utility>

#include "base/strings.hpp"

namespace oclsp::language {
namespace {

/// What clang gives each kind of name where nothing speaks for it.
unsigned usualPriority(SymbolKind kind) {
  constexpr unsigned declaration = 50;
  constexpr unsigned constant = 65;
  constexpr unsigned macro = 70;
  return kind == SymbolKind::Macro ? macro : kind == SymbolKind::Enumerator ? constant : declaration;
}

/// The indexes of the directives around each span, if libclang too found nothing in it.
std::vector<std::pair<size_t, size_t>> branchesOf(const std::vector<Span>& skipped, const SourceFile& file,
                                                  const std::vector<const Directive*>& steering,
                                                  const std::vector<Use>& uses) {
  const auto indexOf = [&steering](size_t offset, size_t Span::* edge) {
    const auto found = std::ranges::lower_bound(steering, offset, {},
                                                [edge](const Directive* at) { return at->span.*edge; });
    return found != steering.end() && (*found)->span.*edge == offset ? found - steering.begin() : -1;
  };
  std::vector<std::pair<size_t, size_t>> branches;
  for (const Span span : skipped) {
    const auto opener = indexOf(span.begin, &Span::end);
    const auto closer = indexOf(span.end, &Span::begin);
    const Span inText = file.locate(span).span;
    const auto use =
        std::ranges::lower_bound(uses, inText.begin, {}, [](const Use& u) { return u.span.begin; });
    if (opener >= 0 && closer >= 0 && (use == uses.end() || use->span.begin >= inText.end))
      branches.emplace_back(opener, closer);
  }
  return branches;
}

}  // namespace

FileScope::FileScope(SurveyPtr survey) : survey_(std::move(survey)) {
  const std::vector<Symbol>& symbols = survey_->findings().symbols;
  entriesOf_.resize(symbols.size());
  candidates_.reserve(symbols.size());
  for (const Symbol& symbol : symbols) {
    byName_.emplace(symbol.name, candidates_.size());
    const SymbolKind kind = symbol.kind == SymbolKind::Kernel ? SymbolKind::Function : symbol.kind;
    candidates_.push_back(
        {symbol.name, kind, symbol.type, symbol.signature, symbol.summary, usualPriority(symbol.kind)});
  }
  for (const Candidate& candidate : candidates_)
    listings_.push_back({&candidate, LetterSet(candidate.name), candidate.kind});
  for (const SourcePtr& file : survey_->assembly().map.sources) addFile(file);
}

bool FileScope::isCxx() const {
  return contains(lowercase(survey_->assembly().source.options), "-cl-std=clc++");
}

void FileScope::addFile(const SourcePtr& file) {
  Surveyed& surveyed = files_.emplace_back(Surveyed{.firstEntry = static_cast<uint32_t>(entries_.size())});
  Match match{file, piecesOf(*file)};
  match.directivesAgreed = match.cut.steering.size();
  for (const Directive* directive : match.cut.steering)
    surveyed.steering.push_back(file->code(directive->span));

  const std::vector<Use>& uses = survey_->usesIn(file->path());
  auto use = uses.begin();
  for (const Piece& piece : match.cut.pieces) {
    const auto index = entryFor(surveyed, piece).value_or(static_cast<uint32_t>(entries_.size()));
    if (index == entries_.size()) {
      entries_.push_back({files_.size() - 1, trim(piece.head), piece.directivesBefore});
      surveyed.entriesByHead.emplace(trim(piece.head), index);
    }
    match.entries.emplace_back(index);
    for (; use != uses.end() && file->codeOffset(use->span.begin) < piece.span.end; ++use) {
      entries_[index].symbols.push_back(use->occurrence->symbol);
      entriesOf_[use->occurrence->symbol].push_back(index);
    }
  }
  surveyed.skipped =
      branchesOf(survey_->assembly().skipped[files_.size() - 1], *file, match.cut.steering, uses);
  placeSkipped(surveyed, match);
  surveyed.entryCount = entries_.size() - surveyed.firstEntry;
  surveyed.latest = std::make_shared<const Match>(std::move(match));
}

void FileScope::placeSkipped(const Surveyed& surveyed, Match& match) {
  const auto isInBody = [&](size_t offset) {
    return match.file->outline().bodyAround({offset, offset}) != nullptr;
  };
  for (const auto& [opener, closer] : surveyed.skipped) {
    if (closer >= match.directivesAgreed) break;
    const Span span{match.cut.steering[opener]->span.end, match.cut.steering[closer]->span.begin};
    if (!isInBody(span.begin) && !isInBody(span.end)) match.skipped.push_back(span);
  }
}

std::optional<uint32_t> FileScope::entryFor(const Surveyed& surveyed, const Piece& piece) const {
  for (auto [found, end] = surveyed.entriesByHead.equal_range(trim(piece.head)); found != end; ++found) {
    if (entries_[found->second].directivesBefore == piece.directivesBefore) return found->second;
  }
  return std::nullopt;
}

std::shared_ptr<const FileScope::Match> FileScope::match(size_t index, const SourcePtr& file) const {
  const Surveyed& surveyed = files_.at(index);
  if (surveyed.latest->file == file) return surveyed.latest;

  Match match{file, piecesOf(*file)};
  const std::vector<const Directive*>& steering = match.cut.steering;
  const auto textOf = [&file](const Directive* directive) { return file->code(directive->span); };
  match.directivesAgreed =
      std::ranges::mismatch(steering, surveyed.steering, {}, textOf).in1 - steering.begin();
  match.sameDirectives = match.directivesAgreed == std::max(steering.size(), surveyed.steering.size());
  placeSkipped(surveyed, match);

  std::vector<bool> found(surveyed.entryCount);
  match.entries.reserve(match.cut.pieces.size());
  for (const Piece& piece : match.cut.pieces) {
    const std::optional<uint32_t> entry =
        piece.directivesBefore <= match.directivesAgreed ? entryFor(surveyed, piece) : std::nullopt;
    match.entries.push_back(entry);
    if (entry) {
      found[*entry - surveyed.firstEntry] = true;
    } else {
      match.strangers.push_back(&piece);
    }
  }
  for (uint32_t entry = 0; entry < surveyed.entryCount; ++entry) {
    if (!found[entry]) match.lost.push_back(surveyed.firstEntry + entry);
  }
  return surveyed.latest = std::make_shared<const Match>(std::move(match));
}

}  // namespace oclsp::language
