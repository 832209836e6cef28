#include "lsp/ide/structure.hpp"

#include <algorithm>
#include <functional>

namespace oclsp::ide {
namespace {

/// Each step nests one level deeper in the answer to the editor.
constexpr size_t mostSelectionSteps = 64;

bool endsStatement(const TokenBuffer& tokens, const TokenRef& token) {
  if (!token.is("}")) return token.is(";");
  const TokenRef next = tokens.after(token.span.end);
  return !next || next.isAnyOf({"}", "#"}) || (next.kind == TokenKind::Identifier && !next.is("else"));
}

/// Widens the tokens from `first` to `last` to their statement, or else to their item of a list. If they are
/// part of none, the result is the span that they have.
Span widened(const TokenBuffer& tokens, TokenRef first, TokenRef last, bool toStatement) {
  const Span given{first.span.begin, last.span.end};
  const auto endsItem = [&](const TokenRef& token) { return !toStatement && token.isAnyOf({",", ";"}); };
  if (endsItem(last)) return given;
  for (TokenRef token = first.previous();
       token && !token.opensBracket() && !endsStatement(tokens, token) && !endsItem(token);
       token = first.previous())
    first = token.partner() ? token.partner() : token;
  for (TokenRef token = last.next();
       token && !token.closesBracket() && !endsStatement(tokens, last) && !endsItem(token);
       token = last.next())
    last = token.partner() ? token.partner() : token;
  return endsStatement(tokens, last) == toStatement ? Span{first.span.begin, last.span.end} : given;
}

}  // namespace

std::vector<Fold> foldsIn(const SourceFile& file, size_t limit) {
  const TokenBuffer& tokens = file.tokens();
  std::vector<Fold> folds;
  const auto lineOf = [&](size_t offset) {
    return file.text()->lineOf(file.locate({offset, offset}).span.begin);
  };
  const auto addBetween = [&](Span opener, Span closer, FoldKind kind) {
    const size_t closingLine = lineOf(closer.begin);
    if (closingLine > 0) folds.push_back({lineOf(opener.begin), closingLine - 1, kind});
  };
  const auto addToRun = [&](size_t firstLine, size_t lastLine, FoldKind kind) {
    if (folds.empty() || folds.back().kind != kind || folds.back().lastLine + 1 != firstLine)
      folds.push_back({firstLine, lastLine, kind});
    folds.back().lastLine = lastLine;
  };

  for (const Span comment : tokens.comments()) {
    const TokenRef before = tokens.before(comment.begin);
    const size_t line = lineOf(comment.begin);
    if ((!before || lineOf(before.span.end) < line) && tokens.directiveAt(comment.begin) == nullptr)
      addToRun(line, lineOf(comment.end), FoldKind::Comment);
  }
  std::vector<Span> openRegions;
  for (const Directive& directive : tokens.directives()) {
    const size_t line = lineOf(directive.span.begin);
    if (const Directive* next = tokens.nextBranch(directive))
      addBetween(directive.span, next->span, FoldKind::Region);
    if (directive.kind == DirectiveKind::Include) addToRun(line, line, FoldKind::Includes);
    if (directive.kind == DirectiveKind::Define) folds.push_back({line, lineOf(directive.span.end)});
    if (!tokens.wordsOf(directive).front().is("pragma")) continue;
    if (directive.subject == "region") openRegions.push_back(directive.span);
    if (directive.subject == "endregion" && !openRegions.empty()) {
      addBetween(openRegions.back(), directive.span, FoldKind::Region);
      openRegions.pop_back();
    }
  }
  for (TokenRef token = tokens.codeAfter(0); token; token = token.next()) {
    if (token.isAnyOf({")", "}"}) && token.partner())
      addBetween(token.partner().span, token.span, FoldKind::Code);
  }

  std::erase_if(folds, [](const Fold& fold) { return fold.lastLine <= fold.firstLine; });
  std::ranges::stable_sort(folds, {}, &Fold::firstLine);
  if (folds.size() <= limit) return folds;
  std::ranges::stable_sort(folds, std::greater(),
                           [](const Fold& fold) { return fold.lastLine - fold.firstLine; });
  folds.resize(limit);
  std::ranges::stable_sort(folds, {}, &Fold::firstLine);
  return folds;
}

std::vector<Span> selectionSteps(const Cursor& cursor) {
  const TokenBuffer& tokens = cursor.file->tokens();
  const size_t offset = cursor.file->codeOffset(cursor.offset);
  TokenRef token = cursor.token();
  const Span* comment = tokens.commentAt(offset);
  std::vector<Span> steps{comment != nullptr ? *comment : token ? token.span : Span{offset, offset}};
  const auto add = [&steps](Span span) {
    if (span != steps.back() && span.covers(steps.back()) && steps.size() < mostSelectionSteps)
      steps.push_back(span);
  };
  if (!token || token.inDirective()) token = tokens.codeBefore(offset);
  for (size_t depth = 0; token && depth < mostSelectionSteps; ++depth, token = token.enclosing()) {
    const TokenRef first = token.closesBracket() && token.partner() ? token.partner() : token;
    const TokenRef last = token.opensBracket() && token.partner() ? token.partner() : token;
    add({first.span.begin, last.span.end});
    // A call or a subscript, with the name before it.
    if (first != last && !first.is("{") && first.previous().kind == TokenKind::Identifier)
      add({first.previous().span.begin, last.span.end});
    add(widened(tokens, first, last, false));
    add(widened(tokens, first, last, true));
  }
  for (Span& step : steps) step = cursor.file->locate(step).span;
  return steps;
}

}  // namespace oclsp::ide
