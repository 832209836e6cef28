#include "lsp/language/code_edit.hpp"

#include <algorithm>
#include <iterator>
#include <vector>

#include "lsp/language/doc_comment.hpp"
#include "lsp/source/lexer.hpp"
#include "lsp/source/pieces.hpp"

namespace oclsp::language {
namespace {

/// From the end of the statement before `span` to the end of the one in which it ends. A mark in a comment
/// does not count.
Span statementsAround(const SourceFile& file, Span body, Span span) {
  Span statements = body;
  Lexer lexer(file.code().substr(0, body.end), body.begin);
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    if (!token.is(";") && !token.is("{") && !token.is("}")) continue;
    if (token.span.begin >= span.end) return {statements.begin, token.span.begin};
    if (token.span.end <= span.begin) statements.begin = token.span.end;
  }
  return statements;
}

Span betweenFunctions(const SourceFile& file, Span span) {
  const std::vector<FunctionShape>& functions = file.outline().functions;
  const auto first =
      std::ranges::upper_bound(functions, span.begin, {}, [](auto& f) { return f.extent.end; });
  const auto next = std::find_if(first, functions.end(), [&](auto& f) { return f.extent.begin > span.end; });
  return {first != functions.begin() ? std::prev(first)->extent.end : 0,
          next != functions.end() ? next->name.end : file.code().size()};
}

bool haveSameTokens(std::string_view left, std::string_view right) {
  Lexer first(left);
  Lexer second(right);
  for (;;) {
    const Token a = first.next();
    const Token b = second.next();
    if (a.spelling != b.spelling || a.startsLine != b.startsLine || a.followsSpace != b.followsSpace)
      return false;
    if (a.kind == TokenKind::End) return true;
  }
}

}  // namespace

CodeEdit::CodeEdit(const SourceFile& before, const SourceFile& now)
    : before_(before), now_(now), change_(changeBetween(before.code(), now.code())) {
  const Span inserted{change_.replaced.begin, change_.replaced.begin + change_.insertedSize};
  const FunctionShape* old = before.outline().bodyAround(change_.replaced);
  const FunctionShape* edited = now.outline().bodyAround(inserted);
  if (old == nullptr || edited == nullptr ||
      edited->body != Span{old->body.begin, change_.shifted(old->body.end)} ||
      steersLaterCode(before, *old) || steersLaterCode(now, *edited)) {
    surroundings_ = betweenFunctions(before, change_.replaced);
    return;
  }
  oldFunction_ = old;
  newFunction_ = edited;
  // A comment that was opened or closed moves the end of a statement.
  const Span then = statementsAround(before, old->body, change_.replaced);
  const Span since = statementsAround(now, edited->body, inserted);
  surroundings_ = {std::min(then.begin, since.begin), std::max(then.end, oldOffset(since.end))};
}

bool CodeEdit::touches(Span span) const {
  return span.end >= surroundings_.begin && span.begin <= change_.shifted(surroundings_.end);
}

bool CodeEdit::reaches(size_t offset) const {
  return oldFunction_ == nullptr && offset >= surroundings_.begin &&
         !haveSameTokens(before_.code(surroundings_),
                         now_.code({surroundings_.begin, change_.shifted(surroundings_.end)}));
}

size_t CodeEdit::oldOffset(size_t offset) const {
  const bool follows = offset >= change_.replaced.begin + change_.insertedSize;
  return follows ? offset - change_.insertedSize + change_.replaced.size() : offset;
}

bool CodeEdit::keepsCommentOn(Span extent) const {
  const Span& replaced = change_.replaced;
  const bool beginsInside = extent.begin > replaced.begin && extent.begin < replaced.end;
  const bool endsInside = extent.end >= replaced.begin && extent.end <= replaced.end;
  if (beginsInside) return false;
  Span moved{extent.begin >= replaced.end ? change_.shifted(extent.begin) : extent.begin,
             extent.end > replaced.end ? change_.shifted(extent.end) : extent.end};
  if (endsInside) moved.end = std::max(moved.begin, replaced.begin + change_.insertedSize);
  return commentOn(before_.code(), extent) == commentOn(now_.code(), moved);
}

}  // namespace oclsp::language
