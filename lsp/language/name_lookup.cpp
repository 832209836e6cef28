#include "lsp/language/name_lookup.hpp"

#include <algorithm>
#include <iterator>
#include <span>
#include <vector>

#include "lsp/builtins/catalog.hpp"
#include "lsp/language/code_edit.hpp"
#include "lsp/language/skeleton.hpp"
#include "lsp/source/token_near.hpp"

namespace oclsp::language {
namespace {

/// Neither a tag, a field nor a label, which have names of their own.
bool isOrdinary(const Symbol& symbol) {
  using enum SymbolKind;
  const SymbolKind kind = symbol.kind;
  return kind != Struct && kind != Union && kind != Enum && kind != Field && kind != Label && !symbol.ofMacro;
}

/// Each function that returns an optional gives none where only libclang can tell.
class Lookup {
 public:
  Lookup(const SurveyPtr& survey, const SourceFile& before, const SourceFile& now, const Token& word)
      : survey_(survey), before_(before), now_(now), word_(word), edit_(before, now) {}

  std::optional<NameAt> run(Span covered, const std::function<std::optional<ScopeView>()>& viewThere) const {
    const FunctionShape* function = edit_.newFunction();
    if (function == nullptr || !function->extent.covers(word_.span)) {
      if (edit_.reaches(word_.span.end) || edit_.touches(word_.span)) return std::nullopt;
      const size_t old = edit_.oldOffset(word_.span.begin);
      return covered.contains(old) ? asBefore(useAt(old)) : std::nullopt;
    }
    const std::optional<ScopeView> view =
        covered.covers(edit_.oldFunction()->extent) ? viewThere() : std::nullopt;
    if (!view) return std::nullopt;
    const Skeleton then = view->skeletonOf(before_, edit_.oldFunction()->extent);
    const Skeleton since = view->skeletonOf(now_, function->extent);
    if (!then.declaresSameAs(since)) return std::nullopt;

    const Use* use = edit_.touches(word_.span) ? nullptr : useAt(edit_.oldOffset(word_.span.begin));
    if (use != nullptr && !use->occurrence->guessed) return asBefore(use);
    const auto after = std::ranges::upper_bound(since.tokens, word_.span, {}, &Token::span);
    const std::span<const Token> earlier(then.tokens.data(), after - since.tokens.begin());
    if (earlier.empty()) return std::nullopt;
    if (std::prev(after)->span != word_.span) return resolve(*view, earlier);
    use = useAt(earlier.back().span.begin);
    return use != nullptr ? asBefore(use) : resolve(*view, earlier.first(earlier.size() - 1));
  }

 private:
  const Use* useAt(size_t oldOffset) const {
    const size_t offset = before_.locate({oldOffset, oldOffset}).span.begin;
    const Use* use = survey_->useAt(before_.path(), offset);
    return use != nullptr && use->span.begin == offset ? use : nullptr;
  }

  /// In the old code. Empty in another file.
  std::optional<Span> spanOf(Place place) const {
    const std::optional<Location> location = survey_->locate(place);
    if (!location || location->path != before_.path()) return std::nullopt;
    return Span{before_.codeOffset(location->span.begin), before_.codeOffset(location->span.end)};
  }

  bool isSpared(const Site& site) const {
    const std::optional<Span> extent = spanOf(site.extent);
    const Span edited = edit_.surroundings();
    const bool isEdited = edit_.oldFunction() == nullptr && extent && extent->begin <= edited.end &&
                          extent->end > edited.begin && edit_.reaches(edited.begin);
    return !extent || (!isEdited && edit_.keepsCommentOn(*extent));
  }

  std::optional<NameAt> found(const Symbol& symbol) const {
    if (!isSpared(symbol.firstDeclaration) || (symbol.definition && !isSpared(*symbol.definition)))
      return std::nullopt;
    return NameAt{survey_, &symbol, now_.locate(word_.span).span};
  }

  std::optional<NameAt> asBefore(const Use* use) const {
    if (use == nullptr) return NameAt{};
    std::optional<NameAt> name = found(*use->symbol);
    if (!name || !use->occurrence->expansion) return name;
    const Span edited = before_.locate(edit_.surroundings()).span;
    if (use->extent.begin <= edited.end && edited.begin <= use->extent.end) return std::nullopt;
    name->expansion = use->occurrence->expansion;
    return name;
  }

  Token tokenBefore() const {
    Lexer lexer(now_.code().substr(0, word_.span.begin), edit_.newFunction()->extent.begin);
    Token last;
    for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) last = token;
    return last;
  }

  /// `earlier` is the old skeleton, as far as it comes before the word.
  std::optional<NameAt> resolve(const ScopeView& view, std::span<const Token> earlier) const {
    std::optional<std::vector<const Symbol*>> declared = view.declarationsOf(word_.spelling);
    if (!declared || earlier.empty() || view.scope()->isCxx()) return std::nullopt;
    const auto has = [&](SymbolKind kind) { return std::ranges::count(*declared, kind, &Symbol::kind) > 0; };
    const Token before = tokenBefore();
    if (has(SymbolKind::Macro) || before.is("struct") || before.is("union") || before.is("enum") ||
        before.is("goto")) {
      return std::nullopt;
    }
    if (before.is(".") || before.is("->")) {
      const auto isField = [&](const Symbol& symbol) {
        return symbol.kind == SymbolKind::Field && symbol.name == word_.spelling;
      };
      if (has(SymbolKind::Field) || std::ranges::any_of(survey_->findings().symbols, isField))
        return std::nullopt;
      return NameAt{};
    }
    if (std::ranges::any_of(earlier, [this](const Token& token) { return mayBeLostDeclaration(token); }))
      return std::nullopt;
    if (const Symbol* local = localVisibleAt(earlier.back().span.end)) return found(*local);

    std::erase_if(*declared, [](const Symbol* symbol) { return !isOrdinary(*symbol); });
    if (declared->empty()) return NameAt{};
    const Symbol& symbol = *declared->front();
    // A size or a value may follow from other declarations.
    const bool isFirm = view.isExact() || !symbol.signature.label.empty();
    if (declared->size() > 1 || !isFirm) return std::nullopt;
    return NameAt{view.scope()->survey(), &symbol, now_.locate(word_.span).span};
  }

  /// After a syntax error the compiler passes over a statement.
  bool mayBeLostDeclaration(const Token& old) const {
    if (!old.is(word_.spelling)) return false;
    const Use* use = useAt(old.span.begin);
    return use == nullptr ? builtins::find(old.spelling) == nullptr : use->occurrence->guessed;
  }

  const Symbol* localVisibleAt(size_t oldOffset) const {
    const Symbol* innermost = nullptr;
    size_t innermostBegin = 0;
    for (const Symbol& symbol : survey_->findings().symbols) {
      if (!symbol.scope || symbol.name != word_.spelling || !isOrdinary(symbol)) continue;
      const std::optional<Span> scope = spanOf(*symbol.scope);
      if (!scope || !scope->contains(oldOffset) || scope->begin < innermostBegin) continue;
      // What a macro declares is spelled outside the scope.
      const std::optional<Span> name = spanOf(symbol.firstDeclaration.name);
      if (name && scope->covers(*name) && name->begin >= oldOffset) continue;
      innermost = &symbol;
      innermostBegin = scope->begin;
    }
    return innermost;
  }

  const SurveyPtr& survey_;
  const SourceFile& before_;
  const SourceFile& now_;
  Token word_;
  CodeEdit edit_;
};

}  // namespace

NameAt nameIn(const SurveyPtr& survey, const std::string& path, size_t offset) {
  const Use* use = survey->useAt(path, offset);
  return use != nullptr ? NameAt{survey, use->symbol, use->span, use->occurrence->expansion} : NameAt{};
}

std::optional<NameAt> lookUpName(const SurveyPtr& survey, Span covered, const SourceFile& now, size_t offset,
                                 const std::function<std::optional<ScopeView>()>& viewThere) {
  const SourceFile* before = survey->assembly().fileAt(now.path());
  if (before == nullptr) return std::nullopt;
  if (sameText(before->text(), now.text())) {
    if (!covered.contains(now.codeOffset(offset))) return std::nullopt;
    return nameIn(survey, now.path(), offset);
  }
  const std::optional<Token> word = tokenNear(now, now.codeOffset(offset));
  if (!word || word->kind != TokenKind::Identifier) return NameAt{};
  return Lookup(survey, *before, now, *word).run(covered, viewThere);
}

}  // namespace oclsp::language
