#include "lsp/source/pieces.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "base/strings.hpp"
#include "lsp/source/lexer.hpp"

namespace oclsp {
namespace {

std::span<const Directive> directivesIn(const SourceFile& file, Span span) {
  const std::vector<Directive>& all = file.outline().directives;
  const auto begin = [](const Directive& directive) { return directive.span.begin; };
  return {std::ranges::lower_bound(all, span.begin, {}, begin),
          std::ranges::lower_bound(all, span.end, {}, begin)};
}

bool isRemark(const Directive& directive) {
  return directive.kind == DirectiveKind::LoopPragma || directive.kind == DirectiveKind::Message;
}

class Cutter {
 public:
  explicit Cutter(const SourceFile& file) : file_(file), code_(file.code()) {}

  Pieces cut() && {
    for (const FunctionShape& function : file_.outline().functions) {
      readUpTo(function.extent.begin);
      readFunction(function);
    }
    readUpTo(code_.size());
    for (Piece& piece : result_.pieces) piece.removable = piece.removable && !contains(piece.head, "_Pragma");
    return std::move(result_);
  }

 private:
  void readFunction(const FunctionShape& function) {
    const size_t before = result_.steering.size();
    const size_t headEnd = function.body.size() > 0 ? function.body.begin : function.extent.end;
    // Bodies in several branches of a conditional can share one head.
    const size_t begin = std::min(from_, headEnd);
    const size_t steeringEnd = steersLaterCode(file_, function) ? function.extent.end : headEnd;
    for (const Directive& directive : directivesIn(file_, {begin, steeringEnd})) steer(directive);
    const bool removable = result_.steering.size() == before && from_ <= function.extent.begin;
    result_.pieces.push_back({{begin, function.extent.end}, file_.code({begin, headEnd}), before, removable});
    from_ = function.extent.end;
  }

  /// Leaves the comments at the end to what follows.
  void readUpTo(size_t end) {
    if (from_ >= end) return;
    const std::span<const Directive> directives = directivesIn(file_, {from_, end});
    auto directive = directives.begin();
    size_t before = result_.steering.size();
    bool begun = false;
    int depth = 0;
    Lexer lexer(code_.substr(0, end), from_);
    for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
      if (directive != directives.end() && token.span.begin >= directive->span.begin) {
        const size_t lineEnd = afterComment(directive->span.end, end);
        if (!begun && directive->kind == DirectiveKind::Define) add(lineEnd, before, true);
        steer(*directive++);
        lexer = Lexer(code_.substr(0, end), lineEnd);
        if (begun) continue;
        from_ = lineEnd;
        before = result_.steering.size();
        continue;
      }
      begun = true;
      if (token.is("{") || token.is("(")) ++depth;
      if (token.is("}") || token.is(")")) --depth;
      if (!token.is(";") || depth > 0) continue;
      add(afterComment(token.span.end, end), before, depth == 0 && before == result_.steering.size());
      before = result_.steering.size();
      begun = false;
      depth = 0;
    }
    if (begun) add(end, before, false);
  }

  /// The end of the comment that follows `offset` on its line, or `offset`.
  size_t afterComment(size_t offset, size_t end) const {
    const size_t next = code_.find_first_not_of(" \t", offset);
    if (next >= end || code_[next] != '/') return offset;
    const Token token = Lexer(code_.substr(0, end), next).nextOrComment();
    return token.kind == TokenKind::Comment ? token.span.end : offset;
  }

  void steer(const Directive& directive) {
    if (!isRemark(directive)) result_.steering.push_back(&directive);
  }

  void add(size_t end, size_t directivesBefore, bool removable) {
    result_.pieces.push_back({{from_, end}, file_.code({from_, end}), directivesBefore, removable});
    from_ = end;
  }

  const SourceFile& file_;
  std::string_view code_;
  Pieces result_;
  /// Where the next piece begins.
  size_t from_ = 0;
};

}  // namespace

Pieces piecesOf(const SourceFile& file) {
  return Cutter(file).cut();
}

bool steersLaterCode(const SourceFile& file, const FunctionShape& function) {
  if (function.selfContained || !function.hasDirectives) return false;
  int open = 0;
  for (const Directive& directive : directivesIn(file, function.body)) {
    using enum DirectiveKind;
    if (isRemark(directive)) continue;
    const bool opens = directive.kind == If || directive.kind == IfDefined || directive.kind == IfNotDefined;
    if (!isConditional(directive.kind) || (!opens && open == 0)) return true;
    open += opens ? 1 : directive.kind == EndIf ? -1 : 0;
  }
  return open != 0;
}

}  // namespace oclsp
