#include "lsp/language/name_lookup.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "lsp/source/token_near.hpp"

namespace oclsp::language {
namespace {

constexpr size_t npos = std::string_view::npos;

/// From the end of the statement before `span` to the end of the one in which it ends.
Span statementsAround(std::string_view text, Span span) {
  return {text.substr(0, span.begin).find_last_of(";{}") + 1,
          std::min(text.find_first_of(";{}", span.end), text.size())};
}

/// The text can neither end a block, nor hide or change a directive.
bool staysInItsBlock(std::string_view text) {
  return text.find_first_of("{}#\\") == npos && !contains(text, "/*") && !contains(text, "*/");
}

/// Whether a change of the statements `edited` can give `use`, which is in their function, another meaning.
bool dependsOn(const Survey& survey, const Use& use, const Location& edited) {
  if (use.symbol->kind == SymbolKind::Field) return true;
  const bool overlaps = use.extent.begin < edited.span.end && edited.span.begin < use.extent.end;
  if (use.symbol->kind == SymbolKind::Macro) return overlaps;
  const std::optional<Location> declared = survey.locate(use.symbol->firstDeclaration.name);
  return declared && declared->path == edited.path && edited.span.covers(declared->span);
}

}  // namespace

std::optional<NameAt> lookUpName(const SurveyPtr& survey, const SourceFile& now, size_t offset) {
  const SourceFile* before = survey->assembly().fileAt(now.path());
  if (before == nullptr) return std::nullopt;
  if (sameText(before->text(), now.text())) {
    const Use* use = survey->useAt(now.path(), offset);
    return NameAt{survey, use, use != nullptr ? use->span : Span{}};
  }

  const std::string_view text = now.text()->view();
  const TextChange change = changeBetween(before->text()->view(), text);
  const Span inserted{change.replaced.begin, change.replaced.begin + change.insertedSize};
  const FunctionShape* function = before->outline().bodyAround(
      {before->codeOffset(change.replaced.begin), before->codeOffset(change.replaced.end)});
  if (function == nullptr || function->hasDirectives || !staysInItsBlock(now.text()->slice(inserted)) ||
      !staysInItsBlock(before->text()->slice(change.replaced))) {
    return std::nullopt;
  }

  const std::optional<Token> word = tokenNear(now, now.codeOffset(offset));
  if (!word || word->kind != TokenKind::Identifier) return NameAt{survey};
  const Span span = now.locate(word->span).span;
  if (span.end >= inserted.begin && span.begin <= inserted.end) return std::nullopt;
  const size_t oldBegin =
      span.begin < inserted.begin ? span.begin : span.begin - inserted.end + change.replaced.end;
  const Use* use = survey->useAt(now.path(), oldBegin);
  if (!before->locate(function->body).span.contains(oldBegin)) return NameAt{survey, use, span};

  // The edited statements may have come to declare the name.
  const Span statements = statementsAround(text, inserted);
  const size_t first = findWord(text.substr(0, statements.end), word->spelling, statements.begin);
  const Location edited{now.path(), before->text(),
                        statementsAround(before->text()->view(), change.replaced)};
  if (first < span.begin || (use != nullptr && dependsOn(*survey, *use, edited))) return std::nullopt;
  return NameAt{survey, use, span};
}

}  // namespace oclsp::language
