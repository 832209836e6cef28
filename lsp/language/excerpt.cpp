#include "lsp/language/excerpt.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "base/strings.hpp"
#include "lsp/source/abridge.hpp"
#include "lsp/source/include_graph.hpp"
#include "lsp/source/lexer.hpp"

namespace oclsp::language {
namespace {

/// The entries that some texts need, directly or through each other.
class Needs {
 public:
  explicit Needs(const FileScope& scope) : scope_(scope), needed_(scope.entries().size()) {}

  bool has(uint32_t entry) const { return needed_[entry]; }

  /// Its text is not read: that is left to the caller.
  void take(uint32_t entry) { needed_[entry] = true; }

  void add(std::string_view text) {
    pending_.push_back(text);
    while (!pending_.empty()) {
      Lexer lexer(pending_.back());
      pending_.pop_back();
      for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) read(token);
    }
  }

 private:
  void read(const Token& token) {
    if (token.kind == TokenKind::Identifier && words_.insert(token.spelling).second) follow(token.spelling);
    if (!token.is("##") || std::exchange(pastes_, true)) return;
    for (const std::string_view word : words_) follow(word);
  }

  /// A name that macros paste together is spelled nowhere, but it begins with a word that is.
  void follow(std::string_view word) {
    const auto fits = [&](std::string_view name) { return pastes_ ? name.starts_with(word) : name == word; };
    const auto& byName = scope_.byName();
    for (auto named = byName.lower_bound(word); named != byName.end() && fits(named->first); ++named) {
      for (const uint32_t entry : scope_.entriesOf(named->second)) {
        if (!needed_[entry]) pending_.push_back(scope_.entries()[entry].head);
        needed_[entry] = true;
      }
    }
  }

  const FileScope& scope_;
  std::vector<bool> needed_;
  std::unordered_set<std::string_view> words_;
  std::vector<std::string_view> pending_;
  bool pastes_ = false;
};

/// Makes one of sorted spans that meet.
std::vector<Span> joined(const std::vector<Span>& spans) {
  std::vector<Span> apart;
  for (const Span span : spans) {
    if (apart.empty() || apart.back().end < span.begin) apart.push_back(span);
    apart.back().end = std::max(apart.back().end, span.end);
  }
  return apart;
}

using Progress = std::map<const SourceFile*, size_t>;

/// Notes how far the compiler gets in each file before it comes to the place. Returns whether it came there.
bool readUpToPlace(const IncludeGraph& graph, size_t index, const ScopeView& view, Progress& progress) {
  const Reading& reading = graph.readings[index];
  if (!reading.live) return false;
  const bool isOwn = reading.file == view.file(view.own()).file;
  size_t& reached = progress[reading.file.get()];
  for (const Reading::Step& step : reading.steps) {
    if (isOwn && step.directive->span.begin >= view.offset()) break;
    reached = std::max(reached, step.directive->span.begin);
    if (step.reading > index && readUpToPlace(graph, *step.reading, view, progress)) return true;
  }
  reached = isOwn ? view.offset() : std::string_view::npos;
  return isOwn;
}

/// The files whose pieces are not what they seem: those that are read within a declaration or a body, and
/// those that are read more than once.
std::set<const SourceFile*> indivisibleFiles(const IncludeGraph& graph, const ScopeView& view) {
  std::map<const SourceFile*, const std::vector<Piece>*> piecesOf;
  for (size_t index = 0; index < view.fileCount(); ++index)
    piecesOf[view.file(index).file.get()] = &view.file(index).cut.pieces;
  const auto isInPiece = [&](const SourceFile* file, size_t offset) {
    const auto pieces = piecesOf.find(file);
    if (pieces == piecesOf.end()) return false;
    const auto piece =
        std::ranges::upper_bound(*pieces->second, offset, {}, [](const Piece& p) { return p.span.end; });
    return piece != pieces->second->end() && piece->span.begin <= offset;
  };
  std::set<const SourceFile*> read;
  std::set<const SourceFile*> indivisible;
  std::vector<bool> enclosed(graph.readings.size());
  for (size_t index = 0; index < graph.readings.size(); ++index) {
    const Reading& reading = graph.readings[index];
    if (!reading.live) continue;
    if (!read.insert(reading.file.get()).second || enclosed[index]) indivisible.insert(reading.file.get());
    for (const Reading::Step& step : reading.steps) {
      if (step.reading > index)
        enclosed[*step.reading] =
            enclosed[index] || isInPiece(reading.file.get(), step.directive->span.begin);
    }
  }
  return indivisible;
}

class Excerpter {
 public:
  Excerpter(const Assembly& assembly, const ScopeView& view, Reach reach)
      : assembly_(assembly),
        view_(view),
        scope_(*view.scope()),
        subject_{view.piece().begin, reach == Reach::WholePiece ? view.piece().end : view.offset()},
        computations_(reach == Reach::UpToPlace ? view.computationsBefore() : std::vector<Span>()),
        needs_(scope_) {}

  Excerpt make() && {
    DroppedSpans dropped;
    if (!scope_.isCxx()) {
      addWhatStays();
      Progress progress;
      for (const size_t fragment : assembly_.graph->fragments) {
        if (readUpToPlace(*assembly_.graph, fragment, view_, progress)) break;
      }
      for (size_t index = 0; index < view_.fileCount(); ++index) {
        const SourceFile* file = view_.file(index).file.get();
        dropped[file] = drop(index, progress[file]);
      }
    }
    const SourceFile* own = view_.file(view_.own()).file.get();
    const auto apart = [&](const SourceFile& file, const FunctionShape& function) {
      return &file != own || !function.extent.contains(view_.offset());
    };
    return {withoutSpans(assembly_, apart, dropped), std::move(omitted_)};
  }

 private:
  /// The piece before the subject stays too: the place may be at the end of its line, as in a `#define`.
  bool isNear(size_t file, size_t piece) const {
    if (file != view_.own()) return false;
    const std::vector<Piece>& pieces = view_.file(file).cut.pieces;
    return pieces[piece].span.begin <= view_.offset() &&
           (piece + 1 == pieces.size() || pieces[piece + 1].span.end >= view_.offset());
  }

  bool stays(size_t file, size_t index) const {
    const FileScope::Match& match = view_.file(file);
    const Piece& piece = match.cut.pieces[index];
    const auto holds = [&piece](std::string_view macro) {
      return findWord(piece.head, macro) != std::string_view::npos;
    };
    return !piece.removable || !match.entries[index] || isNear(file, index) ||
           indivisible_.contains(match.file.get()) || std::ranges::any_of(braceMacros_, holds);
  }

  void addWhatStays() {
    const FileScope::Match& ownMatch = view_.file(view_.own());
    // After a brace that is left open, the rest of the file is one piece.
    if (!ownMatch.entries.empty() && ownMatch.entries.back() && !ownMatch.cut.pieces.back().removable &&
        ownMatch.cut.pieces.back().span.contains(view_.offset())) {
      needs_.take(*ownMatch.entries.back());
    }
    for (const Reading& reading : assembly_.graph->readings) {
      if (reading.file->path().empty()) needs_.add(reading.file->code());
      const std::vector<std::string_view>& macros = reading.file->outline().braceMacros;
      braceMacros_.insert(macros.begin(), macros.end());
    }
    for (const MacroOption& macro : assembly_.unit.macros) {
      if (macro.value) needs_.add(*macro.value);
    }
    const SourceFile& own = *view_.file(view_.own()).file;
    size_t from = subject_.begin;
    for (const Span span : computations_) needs_.add(own.code({std::exchange(from, span.end), span.begin}));
    needs_.add(own.code({from, subject_.end}));
    for (size_t file = 0; file < view_.fileCount(); ++file) {
      const FileScope::Match& match = view_.file(file);
      for (const Directive* directive : match.cut.steering) {
        if (directive->kind != DirectiveKind::Define) addUnlessSkipped(file, directive->operand);
      }
      for (size_t index = 0; index < match.cut.pieces.size(); ++index) {
        if (!stays(file, index)) continue;
        const Piece& piece = match.cut.pieces[index];
        const size_t end = file == view_.own() ? std::min(piece.span.end, subject_.end) : piece.span.end;
        addUnlessSkipped(file,
                         {piece.span.begin, piece.removable ? piece.span.begin + piece.head.size() : end});
      }
    }
  }

  /// The branch that holds the place is not left out.
  bool isLeftOut(size_t file, Span skipped) const {
    return file != view_.own() || skipped.end < subject_.begin || skipped.begin > subject_.end;
  }

  void addUnlessSkipped(size_t file, Span span) {
    const FileScope::Match& match = view_.file(file);
    auto skipped = std::ranges::upper_bound(match.skipped, span.begin, {}, &Span::end);
    for (; skipped != match.skipped.end() && skipped->begin < span.end; ++skipped) {
      if (!isLeftOut(file, *skipped)) continue;
      needs_.add(match.file->code({span.begin, skipped->begin}));
      span.begin = skipped->end;
    }
    needs_.add(match.file->code(span));
  }

  std::vector<Span> drop(size_t file, size_t reached) {
    const FileScope::Match& match = view_.file(file);
    std::vector<Span> spans;
    for (size_t index = 0; index < match.cut.pieces.size(); ++index) {
      const std::optional<uint32_t> entry = match.entries[index];
      if (!entry || needs_.has(*entry) || stays(file, index)) continue;
      const Span span = match.cut.pieces[index].span;
      spans.push_back(span);
      if (span.end > reached) continue;
      for (const uint32_t symbol : scope_.entries()[*entry].symbols) {
        if (!listed_[symbol]) omitted_.push_back(scope_.listing(symbol));
        listed_[symbol] = true;
      }
    }
    const auto addSorted = [&spans](auto&& more) {
      const auto known = std::ssize(spans);
      std::ranges::copy(more, std::back_inserter(spans));
      std::ranges::inplace_merge(spans, spans.begin() + known);
    };
    std::vector<Span> skipped = match.skipped;
    std::erase_if(skipped, [&](Span span) { return !isLeftOut(file, span); });
    addSorted(skipped);
    if (file == view_.own()) addSorted(computations_);
    return joined(spans);
  }

  const Assembly& assembly_;
  const ScopeView& view_;
  const FileScope& scope_;
  Span subject_;
  std::vector<Span> computations_;
  Needs needs_;
  std::set<const SourceFile*> indivisible_ = indivisibleFiles(*assembly_.graph, view_);
  /// Where one of these stands, pieces do not end where they seem to.
  std::unordered_set<std::string_view> braceMacros_;
  std::vector<bool> listed_ = std::vector<bool>(scope_.symbolCount());
  std::vector<Listing> omitted_;
};

}  // namespace

Excerpt excerptOf(const Assembly& assembly, const ScopeView& view, Reach reach) {
  return Excerpter(assembly, view, reach).make();
}

}  // namespace oclsp::language
