#include "lsp/language/skeleton.hpp"

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <unordered_set>
#include <utility>

#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"

namespace oclsp::language {
namespace {

bool isOneOf(const Token& token, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, token.spelling) != words.end();
}

bool opensStatement(const Token& token) {
  return token.kind == TokenKind::Identifier &&
         isOneOf(token, {"if", "else", "for", "while", "do", "switch", "case", "default", "return", "goto",
                         "break", "continue"});
}

bool isBuiltinSpecifier(const Token& token) {
  const builtins::Builtin* builtin = builtins::find(token.spelling);
  return builtin != nullptr &&
         (builtin->kind == builtins::Kind::Type || builtin->kind == builtins::Kind::Qualifier ||
          builtin->kind == builtins::Kind::Keyword);
}

/// Whether the size of an array names something that was declared before it, and so may depend on its value.
bool hasSizeFromLocal(const std::vector<Token>& tokens) {
  std::unordered_set<std::string_view> declared;
  int brackets = 0;
  for (const Token& token : tokens) {
    brackets += token.is("[") ? 1 : token.is("]") ? -1 : 0;
    if (token.kind != TokenKind::Identifier) continue;
    if (brackets <= 0) declared.insert(token.spelling);
    if (brackets > 0 && declared.contains(token.spelling)) return true;
  }
  return false;
}

enum class Constants { DropValues, KeepValues };

class Reducer {
 public:
  Reducer(std::string_view code, Span span, const MayDeclare& mayDeclare, Constants constants)
      : mayDeclare_(mayDeclare), constants_(constants) {
    Lexer lexer(code.substr(0, span.end), span.begin);
    bool inDirective = false;
    for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
      if (token.startsLine) inDirective = token.is("#");
      (inDirective ? directives_ : code_).push_back(token);
    }
  }

  Skeleton reduce() && {
    while (!atEnd() && !at("{")) keep();
    while (!atEnd()) readStatement();
    std::vector<Token>& kept = skeleton_.tokens;
    const auto firstDirective = kept.insert(kept.end(), directives_.begin(), directives_.end());
    std::ranges::inplace_merge(kept, firstDirective, {}, &Token::span);
    return std::move(skeleton_);
  }

 private:
  bool atEnd() const { return next_ >= code_.size(); }
  const Token& peek(size_t ahead = 0) const {
    static constexpr Token end;
    return next_ + ahead < code_.size() ? code_[next_ + ahead] : end;
  }
  bool at(std::string_view spelling) const { return peek().is(spelling); }
  void keep() { skeleton_.tokens.push_back(code_[next_++]); }

  /// The tokens from `first` up to here were skipped.
  void noteComputation(size_t first) {
    if (!at(";") && !at(",") && !at("}") && !atNewStatement()) return;
    const Span span{code_[first].span.begin, code_[next_ - 1].span.end};
    const auto directive = std::ranges::upper_bound(directives_, code_[first].span, {}, &Token::span);
    if (directive == directives_.end() || directive->span.begin > peek().span.begin)
      skeleton_.computations.push_back(span);
  }

  void readStatement() {
    if (at("{") || at("}") || at(";")) {
      // Without braces, a semicolon ends the scope of a loop's variable.
      if (std::exchange(keepsEnd_, false) || !at(";")) skeleton_.tokens.push_back(peek());
      ++next_;
    } else if (at("else") || at("do")) {
      keep();
      keepsEnd_ = true;
    } else if (at("for") && peek(1).is("(")) {
      readLoopHead();
    } else if ((at("if") || at("while")) && peek(1).is("(")) {
      next_ += 2;
      skipRestOfHead();
    } else if (at("switch") || at("case") || peek(1).is(":")) {
      while (!atEnd() && !isOneOf(peek(), {":", ";", "{", "}"})) keep();
      if (at(":")) keep();
    } else if (atDeclaration()) {
      readDeclaration();
    } else {
      const size_t first = next_++;
      skipExpression(false, code_[first].is("(") ? 1 : 0);
      if (code_[first].kind == TokenKind::Identifier) noteComputation(first);
    }
  }

  void readLoopHead() {
    keep();
    keep();
    if (atDeclaration()) readDeclaration();
    skipRestOfHead();
    keepsEnd_ = true;
  }

  void skipRestOfHead() {
    skipExpression(false);
    for (int part = 0; part < 2 && at(";"); ++part) {
      ++next_;
      skipExpression(false);
    }
    if (at(")")) ++next_;
  }

  bool atTypeAndName() const {
    return peek().kind == TokenKind::Identifier && !peek(1).startsLine &&
           peek(1).kind == TokenKind::Identifier;
  }

  bool atDeclaration() const {
    const Token& first = peek();
    if (first.kind != TokenKind::Identifier || opensStatement(first)) return false;
    // Compilers have words of their own, such as `__typeof__` and `_Alignas`.
    if (first.spelling.starts_with('_') || first.is("typeof")) return true;
    return atTypeAndName() || peek(1).is("*") || isBuiltinSpecifier(first) || mayDeclare_(first.spelling);
  }

  bool atNewStatement() const { return peek().startsLine && (opensStatement(peek()) || atTypeAndName()); }

  /// Whether a type, here or further on, may follow from the initialiser of this declaration.
  bool atSignThatValueCounts() const {
    return at("auto") || at("__auto_type") || (at("[") && peek(1).is("]")) ||
           (constants_ == Constants::KeepValues && (at("const") || at("constant") || at("__constant")));
  }

  void readDeclaration() {
    bool hasTag = false;
    bool typeFollowsValue = false;
    bool needsValue = false;
    for (int depth = 0; !atEnd();) {
      if (depth == 0 && (at(";") || at("}") || at(")") || (at("{") && !hasTag && !typeFollowsValue))) break;
      hasTag = hasTag || at("struct") || at("union") || at("enum");
      typeFollowsValue = typeFollowsValue || atSignThatValueCounts();
      needsValue =
          needsValue || contains(peek().spelling, "constant") || contains(peek().spelling, "CONSTANT");
      depth += at("(") || at("{") ? 1 : at(")") || at("}") ? -1 : 0;
      const bool skipsValue = depth == 0 && at("=") && !typeFollowsValue;
      keep();
      if (!skipsValue) continue;
      const size_t sign = next_ - 1;
      skipExpression(true);
      // A value that lacks its semicolon stays, or the next statement would join the declaration.
      if (!needsValue && (at(";") || at(","))) noteComputation(sign);
      if (!at(",")) break;
    }
    keepsEnd_ = true;
  }

  /// Stops before whatever ends it, which may be the next statement.
  void skipExpression(bool stopsAtComma, int depth = 0) {
    const size_t first = next_;
    for (; !atEnd() && !at(";") && !at("}"); ++next_) {
      if (atNewStatement()) return;
      if (depth == 0 && (at(")") || (stopsAtComma && at(",")))) return;
      depth += at("(") ? 1 : at(")") ? -1 : 0;
      if (!at("{")) continue;
      const std::optional<size_t> close = endOfValues();
      if (!close) {
        // The type of an unfinished list of values stands before it.
        const size_t brace = std::exchange(next_, first);
        while (next_ < brace) keep();
        return;
      }
      next_ = *close;
    }
  }

  /// The brace that closes this one, unless there are statements between them.
  std::optional<size_t> endOfValues() const {
    int depth = 0;
    for (size_t index = next_; index < code_.size() && !code_[index].is(";"); ++index) {
      depth += code_[index].is("{") ? 1 : code_[index].is("}") ? -1 : 0;
      if (depth == 0) return index;
    }
    return std::nullopt;
  }

  const MayDeclare& mayDeclare_;
  Constants constants_;
  std::vector<Token> directives_;
  std::vector<Token> code_;
  size_t next_ = 0;
  bool keepsEnd_ = false;
  Skeleton skeleton_;
};

}  // namespace

bool Skeleton::declaresSameAs(const Skeleton& other) const {
  return std::ranges::equal(tokens, other.tokens, {}, &Token::spelling, &Token::spelling);
}

Skeleton skeletonOf(std::string_view code, Span span, const MayDeclare& mayDeclare) {
  Skeleton skeleton = Reducer(code, span, mayDeclare, Constants::DropValues).reduce();
  if (!hasSizeFromLocal(skeleton.tokens)) return skeleton;
  return Reducer(code, span, mayDeclare, Constants::KeepValues).reduce();
}

}  // namespace oclsp::language
