#include "lsp/source/outline.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/strings.hpp"
#include "lsp/source/inclusion.hpp"
#include "lsp/source/lexer.hpp"

namespace oclsp {
namespace {

bool isOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool isUpperCase(std::string_view word) {
  return std::ranges::none_of(word, [](char c) { return c >= 'a' && c <= 'z'; });
}

bool isLineNumber(const std::vector<Token>& tokens, size_t at) {
  return at < tokens.size() &&
         (std::ranges::all_of(tokens[at].spelling, isDigit) || (at > 0 && tokens[at].is("__LINE__"))) &&
         (at + 1 == tokens.size() || tokens[at + 1].kind == TokenKind::String);
}

/// `tokens` are those after the `#`.
DirectiveKind kindOf(const std::vector<Token>& tokens) {
  using enum DirectiveKind;
  constexpr std::array<std::pair<std::string_view, DirectiveKind>, 8> named{{{"define", Define},
                                                                             {"undef", Undefine},
                                                                             {"if", If},
                                                                             {"ifdef", IfDefined},
                                                                             {"ifndef", IfNotDefined},
                                                                             {"elif", ElseIf},
                                                                             {"else", Else},
                                                                             {"endif", EndIf}}};
  if (tokens.empty()) return Other;
  if (inclusionNamed(tokens[0].spelling)) return Include;
  if (isOneOf(tokens[0].spelling, {"elifdef", "elifndef"})) return ElseIf;
  for (const auto& [name, kind] : named) {
    if (tokens[0].is(name)) return kind;
  }
  if (isLineNumber(tokens, tokens[0].is("line") ? 1 : 0)) return Line;
  if (isOneOf(tokens[0].spelling, {"error", "warning"})) return Message;
  if (!tokens[0].is("pragma") || tokens.size() < 2) return Other;
  if (tokens[1].is("once")) return PragmaOnce;
  if (tokens[1].is("push_macro")) return PushMacro;
  if (tokens[1].is("pop_macro")) return PopMacro;
  return isOneOf(tokens[1].spelling, {"unroll", "nounroll", "ivdep"}) ? LoopPragma : Other;
}

/// The X of `if !defined X` or `if !defined(X)`, or nothing.
std::string_view macroTestedUndefined(const std::vector<Token>& tokens) {
  if (tokens.size() < 4 || !tokens[0].is("if") || !tokens[1].is("!") || !tokens[2].is("defined")) return {};
  if (tokens.size() == 4) return tokens[3].spelling;
  return tokens.size() == 6 && tokens[3].is("(") ? tokens[4].spelling : "";
}

/// The file-scope declaration that is being read.
struct Declaration {
  std::optional<size_t> begin;
  Token name;
  Token previous;
  Token beforePrevious;
  /// It has an initialiser or is a typedef, so a brace opens no function.
  bool isData = false;
  bool isKernel = false;
  bool isLocal = false;
};

struct Nesting {
  int braces = 0;
  /// Round and square brackets.
  int brackets = 0;

  bool operator==(const Nesting&) const = default;
};

class Scanner {
 public:
  explicit Scanner(std::string_view code) : code_(code), lexer_(code) {}

  Outline scan() && {
    for (Token token = lexer_.next(); token.kind != TokenKind::End;) {
      if (token.startsLine && token.is("#")) {
        token = readDirective(token);
        continue;
      }
      if (conditionals_.empty()) unguarded_ = true;
      if (nesting_.braces == 0) {
        readAtFileScope(token);
      } else {
        readInBraces(token);
      }
      token = lexer_.next();
    }
    if (nesting_ != Nesting{} || !conditionals_.empty()) outline_.balanced = false;
    if (unguarded_) outline_.guard = {};
    return std::move(outline_);
  }

 private:
  struct Conditional {
    Nesting nesting;
    Declaration declaration;
  };

  struct OpenBody {
    FunctionShape shape;
    size_t directiveCount = 0;
    size_t conditionalCount = 0;
  };

  /// Returns the token after the directive.
  Token readDirective(const Token& hash) {
    line_.clear();
    Token token = lexer_.next();
    for (; !token.startsLine; token = lexer_.next()) line_.push_back(token);
    const size_t end = line_.empty() ? hash.span.end : line_.back().span.end;
    const Directive directive{
        kindOf(line_), {hash.span.begin, end}, {line_.size() > 1 ? line_[1].span.begin : end, end}};
    trackGuard(directive);
    const bool conditional = trackConditional(directive.kind);
    if (directive.kind == DirectiveKind::Define) noteBraceMacro();
    if (directive.kind == DirectiveKind::PragmaOnce) outline_.pragmaOnce = true;
    if (body_ && directive.kind != DirectiveKind::LoopPragma) {
      body_->shape.hasDirectives = true;
      // An include test has to be answered, so it must stay in the outline.
      const bool testsInclude = std::ranges::any_of(
          line_, [](const Token& word) { return word.spelling.starts_with("__has_include"); });
      if (testsInclude || (!conditional && directive.kind != DirectiveKind::Message))
        body_->shape.selfContained = false;
    }
    outline_.directives.push_back(directive);
    return token;
  }

  void trackGuard(const Directive& directive) {
    const size_t index = outline_.directives.size();
    const std::string_view operand = line_.size() > 1 ? line_[1].spelling : "";
    if (index == 0) {
      outline_.guard = directive.kind == DirectiveKind::IfNotDefined ? operand : macroTestedUndefined(line_);
      if (!outline_.guard.empty()) return;
    }
    const bool otherBranch = directive.kind == DirectiveKind::Else || directive.kind == DirectiveKind::ElseIf;
    const bool definesGuard = directive.kind == DirectiveKind::Define && operand == outline_.guard;
    if (conditionals_.empty() || (index == 1 && !definesGuard) ||
        (otherBranch && conditionals_.size() == 1) ||
        (directive.kind == DirectiveKind::Undefine && operand == outline_.guard)) {
      unguarded_ = true;
    }
  }

  /// Each branch is read as if it were the only one. Returns whether `kind` is part of a conditional.
  bool trackConditional(DirectiveKind kind) {
    using enum DirectiveKind;
    if (kind == If || kind == IfDefined || kind == IfNotDefined) {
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
    if (kind == EndIf) {
      conditionals_.pop_back();
    } else {
      nesting_ = opened.nesting;
      declaration_ = opened.declaration;
      if (nesting_.braces == 0) body_.reset();
    }
    return true;
  }

  void noteBraceMacro() {
    int depth = 0;
    for (const Token& token : line_) {
      depth += token.is("{") ? 1 : token.is("}") ? -1 : 0;
      if (depth < 0) break;
    }
    const auto isPragma = [](const Token& token) { return token.is("_Pragma"); };
    const auto unrolls = [](const Token& token) { return contains(token.spelling, "unroll"); };
    if (depth != 0 || (std::ranges::any_of(line_, isPragma) && std::ranges::none_of(line_, unrolls)))
      outline_.braceMacros.push_back(line_[1].spelling);
  }

  void readAtFileScope(const Token& token) {
    Declaration& declaration = declaration_;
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
          declaration.isLocal || isOneOf(token.spelling, {"static", "inline", "__inline", "__inline__"});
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
        isOneOf(word.spelling, {"if", "for", "while", "switch", "void", "_Pragma"}) ||
        isOneOf(before.spelling, {"struct", "union", "enum"})) {
      return;
    }
    const bool trailingMacro =
        before.is(")") && isUpperCase(word.spelling) && !isUpperCase(declaration_.name.spelling);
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
    open_.clear();
  }

  void readInBraces(const Token& token) {
    if (token.kind == TokenKind::Identifier) {
      if (body_ && (token.is("_Pragma") || token.is("__COUNTER__"))) body_->shape.selfContained = false;
      return;
    }
    const char c = token.spelling.front();
    if (c == '(' || c == '[' || c == '{') {
      ++(c == '{' ? nesting_.braces : nesting_.brackets);
      open_.push_back(c == '(' ? ')' : c == '[' ? ']' : '}');
    } else if (c == '}' && nesting_.braces == 1) {
      closeOutermostBrace(token);
    } else if (c == ')' || c == ']' || c == '}') {
      --(c == '}' ? nesting_.braces : nesting_.brackets);
      if (body_ && (open_.empty() || open_.back() != c)) body_->shape.selfContained = false;
      if (!open_.empty()) open_.pop_back();
    } else if (body_ && (c == '"' || c == '\'') &&
               (token.spelling.size() < 2 || token.spelling.back() != c)) {
      body_->shape.selfContained = false;
    }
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
    shape.bodyLineBreaks = std::ranges::count(code_.substr(shape.body.begin, shape.body.size()), '\n');
    shape.selfContained =
        shape.selfContained && open_.empty() && conditionals_.size() == body_->conditionalCount;
    if (shape.selfContained) outline_.directives.resize(body_->directiveCount);
    outline_.functions.push_back(shape);
    body_.reset();
    nesting_ = {};
    declaration_ = {};
  }

  std::string_view code_;
  Lexer lexer_;
  Outline outline_;
  std::vector<Token> line_;
  std::vector<Conditional> conditionals_;
  Nesting nesting_;
  Declaration declaration_;
  std::optional<OpenBody> body_;
  /// The closing brackets that the body still needs.
  std::string open_;
  bool unguarded_ = false;
};

}  // namespace

const FunctionShape* Outline::bodyAround(Span span) const {
  const auto found =
      std::ranges::upper_bound(functions, span.begin, {}, [](const auto& f) { return f.extent.end; });
  const bool inside = found != functions.end() && found->body.size() > 0 && found->body.begin < span.begin &&
                      span.end < found->body.end;
  return inside ? &*found : nullptr;
}

bool isConditional(DirectiveKind kind) {
  using enum DirectiveKind;
  return kind == If || kind == IfDefined || kind == IfNotDefined || kind == ElseIf || kind == Else ||
         kind == EndIf;
}

bool affectsMacros(DirectiveKind kind) {
  using enum DirectiveKind;
  return kind == Define || kind == Undefine || kind == PushMacro || kind == PopMacro;
}

Outline outlineOf(std::string_view code) {
  return Scanner(code).scan();
}

bool namesKernelQualifier(std::string_view name) {
  if (name == "kernel" || name == "__kernel") return true;
  if (!contains(name, "KERNEL")) return false;
  const auto parts = split(name, '_');
  return std::ranges::find(parts, "KERNEL") != parts.end();
}

}  // namespace oclsp
