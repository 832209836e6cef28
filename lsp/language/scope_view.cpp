#include "lsp/language/scope_view.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "base/strings.hpp"

namespace oclsp::language {
namespace {

/// With more new pieces than this, a fresh survey is the quicker way.
constexpr size_t mostStrangers = 16;

}  // namespace

std::optional<ScopeView> ScopeView::of(FileScopePtr scope, const std::vector<SourcePtr>& sources,
                                       const SourcePtr& file, size_t offset) {
  const std::vector<SourcePtr>& surveyed = scope->survey()->assembly().map.sources;
  ScopeView view;
  view.own_ = std::ranges::find(sources, file->path(), &SourceFile::path) - sources.begin();
  view.offset_ = offset;
  if (view.own_ == sources.size() ||
      !std::ranges::equal(sources, surveyed, {}, &SourceFile::path, &SourceFile::path)) {
    return std::nullopt;
  }
  for (size_t index = 0; index < sources.size(); ++index) {
    view.files_.push_back(scope->match(index, index == view.own_ ? file : sources[index]));
    if (index != view.own_ && !view.files_.back()->sameDirectives) return std::nullopt;
  }
  const FileScope::Match& own = view.file(view.own_);
  const auto includesEarlier = [offset](const Directive* directive) {
    return directive->kind == DirectiveKind::Include && directive->span.begin < offset;
  };
  if (std::ranges::any_of(std::span(own.cut.steering).subspan(own.directivesAgreed), includesEarlier))
    return std::nullopt;
  for (size_t index = 0; index < sources.size(); ++index) {
    for (const Piece* stranger : view.file(index).strangers) {
      if (index != view.own_ || stranger->span.end < offset) view.newHeads_.push_back(stranger->head);
    }
  }
  // A new piece may have mended an error, and with it the types of others.
  if (view.newHeads_.size() > (scope->survey()->findings().hasErrors ? 0 : mostStrangers))
    return std::nullopt;
  view.scope_ = std::move(scope);
  return view;
}

Span ScopeView::piece() const {
  const std::vector<Piece>& pieces = file(own_).cut.pieces;
  const auto found =
      std::ranges::lower_bound(pieces, offset_, {}, [](const Piece& piece) { return piece.span.end; });
  return found != pieces.end() && found->span.begin <= offset_ ? found->span : Span{offset_, offset_};
}

bool ScopeView::isExact() const {
  return std::ranges::all_of(files_, &FileScope::Match::isExact);
}

std::optional<std::vector<const Symbol*>> ScopeView::declarationsOf(std::string_view name) const {
  if (scope_->isCxx() && !isExact()) return std::nullopt;
  const auto mentions = [name](std::string_view text) {
    return findWord(text, name) != std::string_view::npos;
  };
  if (std::ranges::any_of(newHeads_, mentions)) return std::nullopt;
  // A macro may be defined inside a piece.
  const FileScope::Match& own = file(own_);
  for (const Directive* directive : std::span(own.cut.steering).subspan(own.directivesAgreed)) {
    if (directive->span.end >= offset_) break;
    if (mentions(own.file->code(directive->operand))) return std::nullopt;
  }

  const auto isLost = [this](uint32_t entry) {
    return std::ranges::binary_search(file(scope_->entries()[entry].file).lost, entry);
  };
  std::vector<const Symbol*> symbols;
  for (auto [named, end] = scope_->byName().equal_range(name); named != end; ++named) {
    if (std::ranges::any_of(scope_->entriesOf(named->second), isLost)) return std::nullopt;
    symbols.push_back(&scope_->symbol(named->second));
  }
  return symbols;
}

Skeleton ScopeView::skeletonOf(const SourceFile& file, Span span) const {
  return language::skeletonOf(file.code(), span,
                              [this](std::string_view name) { return mayBeTypeOrMacro(name); });
}

std::vector<Span> ScopeView::computationsBefore() const {
  const SourceFile& source = *file(own_).file;
  const FunctionShape* function = source.outline().bodyAround({offset_ - 1, offset_ - 1});
  if (function == nullptr || offset_ == 0 || scope_->isCxx()) return {};
  return skeletonOf(source, {function->extent.begin, offset_}).computations;
}

bool ScopeView::mayBeTypeOrMacro(std::string_view name) const {
  const auto symbols = declarationsOf(name);
  return !symbols || std::ranges::any_of(*symbols, [this](const Symbol* symbol) {
    return symbol->kind == SymbolKind::Typedef || symbol->kind == SymbolKind::Macro || scope_->isCxx();
  });
}

}  // namespace oclsp::language
