#include "lsp/syntax/outline.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/strings.hpp"

namespace oclsp {
namespace {

/// The X of `ifndef X`, `if !defined X` or `if !defined(X)`, or nothing.
std::string_view macroTestedUndefined(TokenRange words) {
  if (words[0].is("ifndef")) return words[1].spelling;
  if (!words[0].is("if") || !words[1].is("!") || !words[2].is("defined")) return {};
  if (words.size() == 4) return words[3].spelling;
  return words.size() == 6 && words[3].is("(") ? words[4].spelling : "";
}

std::string_view includeGuardOf(const TokenBuffer& tokens) {
  const std::span<const Directive> directives = tokens.directives();
  if (directives.size() < 3 || !tokens.all().front().inDirective()) return {};
  const std::string_view macro = macroTestedUndefined(tokens.wordsOf(directives[0]));
  const Directive* end = tokens.nextBranch(directives[0]);
  const bool enclosesAll =
      end != nullptr && end->kind == DirectiveKind::EndIf && !tokens.after(end->span.end);
  const auto undefinesIt = [&](const Directive& directive) {
    return directive.kind == DirectiveKind::Undefine && directive.subject == macro;
  };
  const bool definesIt = directives[1].kind == DirectiveKind::Define && directives[1].subject == macro;
  return enclosesAll && definesIt && std::ranges::none_of(directives, undefinesIt) ? macro : "";
}

/// Whether the macro that these words define has an unpaired brace, a counter, or a pragma other than a
/// loop's.
bool outlastsItsBody(TokenRange words) {
  const auto isUnpaired = [](const TokenRef& token) { return token.isAnyOf({"{", "}"}) && !token.partner(); };
  const auto unrolls = [](const Token& token) { return contains(token.spelling, "unroll"); };
  return std::ranges::any_of(words, isUnpaired) || words.hasAnyOf({"__COUNTER__"}) ||
         (words.hasAnyOf({"_Pragma"}) && std::ranges::none_of(words, unrolls));
}

/// The file-scope declaration that is being read.
struct OpenDeclaration {
  std::optional<size_t> begin;
  Token name;
  Token previous;
  Token beforePrevious;
  /// It has an initialiser or is a typedef, so a brace opens no function.
  bool isData = false;
  bool isKernel = false;
  bool isLocal = false;
};

/// How many brackets are open. The branches of a conditional are compared by this.
struct Nesting {
  int braces = 0;
  /// Round and square brackets.
  int brackets = 0;

  bool operator==(const Nesting&) const = default;
};

class OutlineReader {
 public:
  explicit OutlineReader(const TokenBuffer& tokens) : tokens_(tokens) {}

  Outline read() && {
    auto directive = tokens_.directives().begin();
    for (const TokenRef token : tokens_.all()) {
      if (token.inDirective()) {
        if (token.startsLine) readDirective(*directive++);
      } else if (nesting_.braces == 0) {
        readAtFileScope(token);
      } else {
        readInBraces(token);
      }
    }
    if (nesting_ != Nesting{} || !conditionals_.empty()) outline_.balanced = false;
    outline_.guard = includeGuardOf(tokens_);
    return std::move(outline_);
  }

 private:
  struct Conditional {
    Nesting nesting;
    OpenDeclaration declaration;
  };

  struct OpenBody {
    FunctionShape shape;
    size_t directiveCount = 0;
    size_t conditionalCount = 0;
  };

  void readDirective(const Directive& directive) {
    const bool conditional = trackConditional(directive.kind);
    if (directive.kind == DirectiveKind::Define && outlastsItsBody(tokens_.wordsOf(directive)))
      outline_.braceMacros.push_back(directive.subject);
    if (directive.kind == DirectiveKind::PragmaOnce) outline_.pragmaOnce = true;
    if (body_ && directive.kind != DirectiveKind::LoopPragma) {
      body_->shape.hasDirectives = true;
      // The include graph answers `__has_include`, so such a directive must stay in the outline.
      const bool testsInclude = tokens_.wordsOf(directive).hasAnyOf({"__has_include", "__has_include_next"});
      if (testsInclude || (!conditional && directive.kind != DirectiveKind::Message))
        body_->shape.selfContained = false;
    }
    outline_.directives.push_back(directive);
  }

  /// Each branch is read as if it were the only one. Returns whether `kind` is part of a conditional.
  bool trackConditional(DirectiveKind kind) {
    if (opensConditional(kind)) {
      conditionals_.push_back({nesting_, declaration_});
      return true;
    }
    if (!isConditional(kind)) return false;
    if (conditionals_.empty()) {
      outline_.balanced = false;
      return false;
    }
    const Conditional opened = conditionals_.back();
    if (body_ && (nesting_ != opened.nesting || conditionals_.size() <= body_->conditionalCount)) {
      body_->shape.selfContained = false;
    } else if (nesting_.braces != opened.nesting.braces) {
      outline_.balanced = false;
    }
    if (kind == DirectiveKind::EndIf) {
      conditionals_.pop_back();
    } else {
      nesting_ = opened.nesting;
      declaration_ = opened.declaration;
      if (nesting_.braces == 0) body_.reset();
    }
    return true;
  }

  void readAtFileScope(const Token& token) {
    OpenDeclaration& declaration = declaration_;
    if (!declaration.begin) declaration.begin = token.span.begin;
    if (token.is("(") || token.is("[")) {
      if (nesting_.brackets++ == 0 && token.is("(")) considerName();
    } else if (token.is(")") || token.is("]")) {
      nesting_.brackets = std::max(nesting_.brackets - 1, 0);
    } else if (token.is("{")) {
      openBrace(token);
    } else if (token.is("}")) {
      outline_.balanced = false;
    } else if (token.is(";") && nesting_.brackets == 0) {
      if (namesFunction() && declaration.name.span.begin != declaration.begin) {
        outline_.functions.push_back(shapeEndingAt(token));
      }
      declaration = {};
      return;
    } else if (nesting_.brackets == 0) {
      declaration.isData = declaration.isData || token.is("=") || token.is("typedef");
      declaration.isLocal =
          declaration.isLocal || token.isAnyOf({"static", "inline", "__inline", "__inline__"});
    }
    declaration.beforePrevious = std::exchange(declaration.previous, token);
    const Token& qualifier = declaration.beforePrevious;
    if (nesting_.brackets == 0 && qualifier.kind == TokenKind::Identifier &&
        namesKernelQualifier(qualifier.spelling)) {
      declaration.isKernel = true;
    }
  }

  /// The function's name is the last word before a parenthesis that is not an attribute's.
  void considerName() {
    const Token& word = declaration_.previous;
    const Token& before = declaration_.beforePrevious;
    if (word.kind != TokenKind::Identifier || word.spelling.starts_with("__attribute") ||
        word.isAnyOf({"if", "for", "while", "switch", "void", "_Pragma"}) ||
        before.isAnyOf({"struct", "union", "enum"})) {
      return;
    }
    const bool trailingMacro =
        before.is(")") && isInCapitals(word.spelling) && !isInCapitals(declaration_.name.spelling);
    if (!trailingMacro) declaration_.name = word;
  }

  bool namesFunction() const {
    return declaration_.name.kind == TokenKind::Identifier && !declaration_.isData &&
           nesting_.brackets == 0 && declaration_.previous.is(")");
  }

  FunctionShape shapeEndingAt(const Token& last) const {
    return {.name = declaration_.name.span,
            .extent = {declaration_.begin.value_or(0), last.span.end},
            .isKernel = declaration_.isKernel,
            .isLocal = declaration_.isLocal};
  }

  void openBrace(const Token& token) {
    nesting_.braces = 1;
    if (!namesFunction()) return;
    body_ = {shapeEndingAt(token), outline_.directives.size(), conditionals_.size()};
    body_->shape.body.begin = token.span.begin;
    body_->shape.selfContained = true;
  }

  void readInBraces(const TokenRef& token) {
    if (token.is("}") && nesting_.braces == 1) return closeOutermostBrace(token);
    bool affectsLaterCode = false;
    if (token.kind == TokenKind::Identifier) {
      affectsLaterCode = token.is("_Pragma") || token.is("__COUNTER__");
    } else if (token.kind == TokenKind::String || token.kind == TokenKind::Character) {
      affectsLaterCode = token.spelling.size() < 2 || token.spelling.back() != token.spelling.front();
    } else if (token.opensBracket() || token.closesBracket()) {
      (token.is("{") || token.is("}") ? nesting_.braces : nesting_.brackets) += token.opensBracket() ? 1 : -1;
      affectsLaterCode = !token.partner();
    }
    if (body_ && affectsLaterCode) body_->shape.selfContained = false;
  }

  void closeOutermostBrace(const Token& token) {
    nesting_.braces = 0;
    if (!body_) {
      declaration_.name = {};
      declaration_.previous = token;
      return;
    }
    FunctionShape& shape = body_->shape;
    shape.body.end = shape.extent.end = token.span.end;
    shape.bodyLineBreaks =
        std::ranges::count(tokens_.text().substr(shape.body.begin, shape.body.size()), '\n');
    shape.selfContained = shape.selfContained && conditionals_.size() == body_->conditionalCount;
    if (shape.selfContained) outline_.directives.resize(body_->directiveCount);
    outline_.functions.push_back(shape);
    body_.reset();
    nesting_ = {};
    declaration_ = {};
  }

  const TokenBuffer& tokens_;
  Outline outline_;
  std::vector<Conditional> conditionals_;
  Nesting nesting_;
  OpenDeclaration declaration_;
  std::optional<OpenBody> body_;
};

}  // namespace

const FunctionShape* Outline::bodyAround(Span span) const {
  const auto found =
      std::ranges::upper_bound(functions, span.begin, {}, [](const auto& f) { return f.extent.end; });
  const bool inside = found != functions.end() && found->body.size() > 0 && found->body.begin < span.begin &&
                      span.end < found->body.end;
  return inside ? &*found : nullptr;
}

Outline outlineOf(const TokenBuffer& tokens) {
  return OutlineReader(tokens).read();
}

std::optional<EditedFunction> functionEditedBy(const TextChange& change, const Outline& before,
                                               const Outline& after) {
  const FunctionShape* old = before.bodyAround(change.replaced);
  const FunctionShape* now = after.bodyAround({change.replaced.begin, change.replaced.begin});
  if (old == nullptr || now == nullptr || old->hasDirectives || now->hasDirectives) return std::nullopt;
  if (now->body != Span{old->body.begin, change.shifted(old->body.end)}) return std::nullopt;
  return EditedFunction{old, now};
}

bool namesKernelQualifier(std::string_view name) {
  if (name == "kernel" || name == "__kernel") return true;
  if (!contains(name, "KERNEL")) return false;
  const auto parts = split(name, '_');
  return std::ranges::find(parts, "KERNEL") != parts.end();
}

}  // namespace oclsp
