#include "lsp/analysis/declarators.hpp"

#include <algorithm>
#include <utility>

namespace oclsp::analysis {
namespace {

bool introducesTag(const Token& token) {
  return token.isAnyOf({"struct", "union", "enum"});
}

/// A declaration is recognised by its shape: two or more words, perhaps with stars, and then `=`, `,`, `;` or
/// `[`.
class DeclaratorScanner {
 public:
  static std::vector<Declarator> scan(const TokenBuffer& tokens, Span span) {
    DeclaratorScanner scanner;
    scanner.end_ = span.end;
    const TokenRef first = tokens.after(span.begin);
    TokenRef token = first.startsDirective() ? tokens.codeAfter(span.begin) : first;
    while (token && token.span.begin < span.end) {
      if (token.is("__attribute__")) {
        token = token.next().partner() ? token.next().nextSibling() : token.next();
        continue;
      }
      scanner.read(token);
      scanner.beforePrevious_ = std::exchange(scanner.previous_, token);
      token = token.next();
    }
    return std::move(scanner.found_);
  }

 private:
  enum class Content { Statements, Parameters, LoopHead, Fields, Enumerators, Values };

  struct Statement {
    /// Nothing but words and stars has come since it began, or since the comma of a declaration.
    bool plain = true;
    size_t words = 0;
    bool declares = false;
    bool isTypedef = false;
    bool inValue = false;
    std::optional<Span> members;
  };

  struct Bracket {
    Content content = Content::Statements;
    size_t begin = 0;
    Statement statement;
    /// The names that are visible up to the closing bracket.
    std::vector<size_t> names;
    /// Parameters and loop variables, which are visible up to the end of the statement.
    std::vector<size_t> passing;
    /// The tag before the braces of a struct or union.
    std::optional<size_t> tag;
  };

  void read(const TokenRef& token) {
    if (token.kind == TokenKind::Identifier) return readWord(token);
    if (token.isAnyOf({"=", ",", ";", "[", ")"})) declarePrevious();
    if (token.opensBracket()) return open(token);
    if (token.closesBracket()) {
      const TokenRef opener = token.partner();
      while (opener && open_.size() > 1 && open_.back().begin >= opener.span.begin) close(token);
      return;
    }
    if (token.is(";")) return endStatement(token);
    Bracket& bracket = open_.back();
    Statement& statement = bracket.statement;
    const bool endsLabel = token.is(":") && !statement.inValue && bracket.content == Content::Statements;
    if (endsLabel || (token.is(",") && bracket.content == Content::Parameters)) {
      statement = {};
    } else if (token.is(",")) {
      statement.plain = statement.declares;
      statement.inValue = false;
    } else if (!token.is("*") || statement.words == 0) {
      statement.plain = false;
      statement.inValue = statement.inValue || token.is("=") || token.is("?");
    }
  }

  void readWord(const Token& word) {
    Bracket& bracket = open_.back();
    if (bracket.content == Content::Enumerators && (previous_.is("{") || previous_.is(","))) {
      add(word.span, SymbolKind::Enumerator, open_[open_.size() - 2]);
    }
    Statement& statement = bracket.statement;
    // What came before was a macro that brings its own semicolon, or a condition.
    if (previous_.is(")") && !statement.inValue && !statement.isTypedef) statement = {};
    if (word.is("else") || word.is("do")) return;
    if (word.isAnyOf({"return", "goto", "case", "sizeof"})) statement.plain = false;
    statement.inValue = statement.inValue || word.is("return");
    statement.isTypedef = statement.isTypedef || word.is("typedef");
    ++statement.words;
  }

  void declarePrevious() {
    Bracket& bracket = open_.back();
    Statement& statement = bracket.statement;
    if (bracket.content == Content::Values || bracket.content == Content::Enumerators) return;
    if (!statement.plain || statement.words < 2 || previous_.kind != TokenKind::Identifier) return;
    if (introducesTag(beforePrevious_)) return;
    statement.declares = true;
    using enum SymbolKind;
    add(previous_.span,
        statement.isTypedef                  ? Typedef
        : bracket.content == Content::Fields ? Field
                                             : Variable,
        bracket);
    if (statement.isTypedef) found_.back().members = statement.members;
  }

  void add(Span name, SymbolKind kind, Bracket& owner) {
    const bool isGlobal = &owner == &open_.front();
    if (!isGlobal) owner.names.push_back(found_.size());
    const Span scope{kind == SymbolKind::Field ? owner.begin : name.begin, end_};
    found_.push_back({name, kind, isGlobal ? std::nullopt : std::optional(scope)});
  }

  Content contentAfter(const Token& opener) const {
    const Bracket& outer = open_.back();
    if (opener.is("[") || outer.content == Content::Values || outer.statement.inValue) return Content::Values;
    if (opener.is("(")) {
      if (previous_.is("for")) return Content::LoopHead;
      return open_.size() == 1 && outer.statement.words > 1 ? Content::Parameters : Content::Values;
    }
    const Token& keyword = introducesTag(previous_) ? previous_ : beforePrevious_;
    if (previous_.kind != TokenKind::Identifier || !introducesTag(keyword)) return Content::Statements;
    return keyword.is("enum") ? Content::Enumerators : Content::Fields;
  }

  void open(const Token& opener) {
    Bracket inner{contentAfter(opener), opener.span.begin};
    const bool isType = inner.content == Content::Fields || inner.content == Content::Enumerators;
    if (isType && introducesTag(beforePrevious_)) {
      using enum SymbolKind;
      inner.tag = found_.size();
      add(previous_.span,
          beforePrevious_.is("enum")    ? Enum
          : beforePrevious_.is("union") ? Union
                                        : Struct,
          open_.back());
    }
    if (!isType) open_.back().statement.plain = false;
    open_.push_back(std::move(inner));
  }

  void close(const Token& closer) {
    Bracket inner = std::move(open_.back());
    open_.pop_back();
    Bracket& outer = open_.back();
    if (inner.content == Content::Parameters || inner.content == Content::LoopHead) {
      outer.passing.insert(outer.passing.end(), inner.names.begin(), inner.names.end());
      return;
    }
    endScopes(inner.names, closer);
    endScopes(inner.passing, closer);
    if (inner.content == Content::Statements) endStatement(closer);
    if (inner.content != Content::Fields) return;
    outer.statement.members = Span{inner.begin, closer.span.end};
    if (inner.tag) found_[*inner.tag].members = outer.statement.members;
  }

  /// It also closes what a half-typed statement has left open.
  void endStatement(const Token& last) {
    while (open_.back().content == Content::Values || open_.back().content == Content::Parameters) {
      endScopes(open_.back().names, last);
      open_.pop_back();
    }
    Bracket& bracket = open_.back();
    endScopes(bracket.passing, last);
    bracket.statement = {.plain = bracket.content != Content::LoopHead};
  }

  void endScopes(std::vector<size_t>& names, const Token& last) {
    for (const size_t index : std::exchange(names, {})) {
      if (std::optional<Span>& scope = found_[index].scope) scope->end = last.span.end;
    }
  }

  size_t end_ = 0;
  Token previous_;
  Token beforePrevious_;
  /// The brackets around the current token. The first entry stands for the file itself.
  std::vector<Bracket> open_{1};
  std::vector<Declarator> found_;
};

}  // namespace

std::vector<Declarator> declaratorsIn(const SourceFile& file, Span span) {
  return DeclaratorScanner::scan(file.tokens(), span);
}

std::vector<Declarator> declaratorsBetweenFunctions(const SourceFile& file) {
  // This is called for thousands of files, which should not all keep their tokens.
  const std::shared_ptr<const TokenBuffer> tokens = TokenBuffer::of(file.codeText());
  std::vector<Declarator> all;
  size_t from = 0;
  const auto readUpTo = [&](size_t end) {
    if (end <= from) return;
    const std::vector<Declarator> part = DeclaratorScanner::scan(*tokens, {from, end});
    all.insert(all.end(), part.begin(), part.end());
  };
  for (const FunctionShape& function : file.outline().functions) {
    readUpTo(function.extent.begin);
    from = function.extent.end;
  }
  readUpTo(file.code().size());
  return all;
}

std::vector<Declarator> localsAt(const SourceFile& file, size_t offset) {
  // A name is known to be declared only once the token after it has been read.
  const size_t end = std::min(file.code().find_first_of(";{", offset), file.code().size());
  size_t begin = 0;
  for (const FunctionShape& function : file.outline().functions) {
    if (function.extent.begin <= offset) begin = std::max(begin, function.extent.begin);
  }
  std::vector<Declarator> locals = declaratorsIn(file, {begin, std::min(end + 1, file.code().size())});
  std::erase_if(locals, [offset](const Declarator& local) {
    return local.kind == SymbolKind::Field || !local.scope || !local.scope->contains(offset);
  });
  std::ranges::reverse(locals);
  return locals;
}

}  // namespace oclsp::analysis
