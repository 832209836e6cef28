#include "lsp/source/wrappers.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/source/host_syntax.hpp"
#include "lsp/source/joined_strings.hpp"
#include "lsp/source/opening.hpp"
#include "lsp/source/stringify.hpp"

namespace oclsp {
namespace {

/// The host's compiler pastes another wrapped kernel in, which comes to the same as including it.
bool includesKernel(std::span<const Token> directive) {
  if (directive.size() != 2 || !directive[0].is("include")) return false;
  const std::string_view name = directive[1].spelling;
  return name.ends_with('"') && hasOpenClExtension(name.substr(0, name.size() - 1));
}

/// How many more closing brackets there are than opening ones, as happens during an edit.
int strayBracketsIn(std::string_view text) {
  int surplus = 0;
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next())
    surplus += token.is(")") ? 1 : token.is("(") ? -1 : 0;
  return surplus;
}

/// Whether just one token is left before a closing bracket.
bool endsCallSoon(Lexer lexer) {
  return !isOneOf(lexer.next(), {"(", ")"}) && lexer.next().is(")");
}

/// A token of the host's, or a whole string. Then the span is that of what the driver gets.
struct Item : Token {
  enum class Role { Other, Literal, Verbatim, Include } role = Role::Other;

  bool isString() const { return role != Role::Other; }
  bool isValue() const {
    return !isString() && kind != TokenKind::Punctuation && !isOneOf(*this, {"std", "string", "string_view"});
  }
  /// As opposed to a name or an option.
  bool isCode() const {
    if (role != Role::Literal) return isString();
    return spelling.find_first_of(";{}#") != std::string_view::npos || contains(spelling, "\\n");
  }
  /// Any line of a program, in an array of them.
  bool mayBeLine() const {
    return role == Role::Literal && !spelling.starts_with("\"-") &&
           (spelling.find_first_of(" (),=") != std::string_view::npos ||
            isOneOf(*this, {"\"else\"", "\"do\""}));
  }
};

struct Wrapping {
  std::string code;
  std::vector<Doubt> doubts;
  std::vector<Span> hostDirectives;
};

/// Reads a wrapped file one expression at a time, and joins those strings that hold code.
class WrapperReader {
 public:
  WrapperReader(std::string_view text, std::optional<FirstCall> call, Opening opening)
      : text_(text),
        bytes_(text),
        call_(call),
        opening_(opening),
        lexer_(lexerFor(text)),
        strayBrackets_(strayBracketsIn(text)) {}

  /// Empty if the file turns out to be no wrapper.
  std::optional<Wrapping> read() && {
    for (Token token = lexer_.next(); token.kind != TokenKind::End;) {
      if (opensDirective(token)) {
        const size_t begin = token.span.begin;
        followDirective(begin, readDirective(lexer_, token));
        continue;
      }
      const std::optional<Item> item = readItem(token);
      if (!item) return std::nullopt;
      take(*item, token.span);
      token = lexer_.next();
    }
    endExpression({});
    if (opening_ == Opening::Literal && !literalsHoldProgram()) return std::nullopt;
    std::ranges::stable_sort(doubts_, {}, &Doubt::span);
    return Wrapping{joined_.laidOver(text_), std::move(doubts_), std::move(hostDirectives_)};
  }

 private:
  using Role = Item::Role;

  /// A kernel may include a file that is one string, and a host program may begin with its kernel's.
  bool literalsHoldProgram() const {
    const std::string_view code = joined_.text();
    return (bare_ || !metFunction_) && ((contains(code, "(") && contains(code, "{")) ||
                                        contains(code, "#define") || contains(code, "typedef"));
  }

  void followDirective(size_t begin, std::span<const Token> directive) {
    conditionals_.follow(directive);
    doubtedBranch_ = doubtedBranch_ && conditionals_.skipping();
    if (directive.size() < 2 || conditionals_.skipping()) return;
    const Span line{begin, directive.back().span.end};
    if (directive[0].is("define"))
      (definesStringifier(directive) ? stringifiers_ : hostMacros_).insert(directive[1].spelling);
    if (includesKernel(directive)) {
      take({{TokenKind::String, line}, Role::Include}, line);
    } else if (directive[0].is("include") && !items_.empty() && items_.back().isString()) {
      items_.push_back({{TokenKind::Identifier, line, "", true, true}});
    }
  }

  std::optional<Item> readItem(const Token& token) {
    if (const std::optional<RawString> raw = rawStringAt(token, text_)) {
      lexer_ = Lexer(text_, raw->end);
      return Item{{TokenKind::String, raw->contents}, Role::Verbatim};
    }
    if (token.kind == TokenKind::String) return Item{token, Role::Literal};
    if (token.kind != TokenKind::Identifier) return Item{token};
    if (callsStringifier(token)) return readCall(token);
    // More code follows, so the macro was one that makes code.
    const bool mayMakeCode = call_ && !call_->initialisesString && !(call_->isCertain && call_->standsAlone);
    return mayMakeCode && metCall_ ? std::nullopt : std::optional(Item{token});
  }

  bool callsStringifier(const Token& name) const {
    Lexer ahead = lexer_;
    if (!ahead.next().is("(")) return false;
    if (call_ && !call_->isCertain) return name.is(call_->macro) && !metCall_;
    const bool known = (call_ && name.is(call_->macro)) || stringifiers_.contains(name.spelling) ||
                       namesStringifier(name.spelling);
    if (!known) return !items_.empty() && items_.back().isString() && holdsProgram(ahead, true);
    // A lone word is a value of the host's, such as a size.
    return !endsCallSoon(ahead);
  }

  /// Reads to the bracket that ends a call. If an edit has left one open, the last of the file does.
  std::optional<Item> readCall(const Token& name) {
    metCall_ = true;
    const size_t bracketEnd = lexer_.next().span.end;
    const size_t begin = skipLeadingArguments(lexer_).value_or(bracketEnd);
    std::optional<size_t> end;
    // Where further arguments, such as a name, begin behind the program.
    std::optional<size_t> programEnd;
    Token previous;
    int depth = 1;
    // A macro that hands its argument on to another lets the host expand its own macros in it.
    bool expands = hostMacros_.contains(name.spelling) && !conditionals_.skipping();
    for (Token token = lexer_.next(); token.kind != TokenKind::End; token = lexer_.next()) {
      // A written "\n" becomes a line break in the string, which is how such files hold directives.
      if (bytes_.compare(token.span.begin, 2, "\\n") == 0) bytes_.replace(token.span.begin, 2, " \n");
      if (opensDirective(token) && !conditionals_.skipping()) noteHostDirective(token);
      if (expands && hostMacros_.contains(token.spelling)) {
        doubts_.push_back({Doubt::Kind::HostMacro, token.span});
        expands = false;
      }
      if (depth == 1 && token.is(",") && isOneOf(previous, {";", "}"}) && endsCallSoon(lexer_))
        programEnd = token.span.begin;
      previous = token;
      if (token.is("(")) ++depth;
      if (!token.is(")")) continue;
      end = token.span.begin;
      if (depth > 1) {
        --depth;
      } else if (strayBrackets_-- <= 0) {
        break;
      }
    }
    if (!end) return std::nullopt;
    return Item{{TokenKind::String, {begin, programEnd.value_or(*end)}}, Role::Verbatim};
  }

  /// One is enough for a conditional, and `#if 0` comes to the same whoever reads it.
  void noteHostDirective(const Token& hash) {
    Lexer ahead = lexer_;
    Token next = hash;
    const std::vector<Token> words = readDirective(ahead, next);
    if (words.empty() || isOneOf(words[0], {"elif", "else", "endif"}) ||
        (words.size() == 2 && words[0].is("if") && words[1].kind == TokenKind::Number))
      return;
    hostDirectives_.push_back({hash.span.begin, words.back().span.end});
  }

  /// `opener` is the item's first token.
  void take(const Item& item, Span opener) {
    if (conditionals_.skipping()) {
      if (item.isCode() && conditionals_.skippingAlternative() && !std::exchange(doubtedBranch_, true))
        doubts_.push_back({Doubt::Kind::OtherBranch, opener});
    } else if (isOneOf(item, {";", ",", "=", "+=", "{", "}", "return"})) {
      endExpression(item);
    } else {
      if (item.isCode()) conditionals_.noteString();
      items_.push_back(item);
    }
  }

  void endExpression(const Token& closer) {
    const bool opensBody = closer.is("{") && !items_.empty() && items_.back().is(")");
    // In a function, a literal that is not stored is more likely a message.
    const bool literalsCount = bodyDepth_ == 0 || isOneOf(opener_, {"=", "+=", "return"});
    const bool listsLines = opening_ == Opening::Literal && bodyDepth_ == 0 && isOneOf(opener_, {"{", ","});
    const auto holdsCode = [&](const Item& item) {
      return (item.isCode() || (listsLines && item.mayBeLine())) &&
             (literalsCount || item.role != Role::Literal);
    };
    if (std::ranges::any_of(items_, holdsCode)) {
      joinExpression();
    } else if (!joined_.text().empty() && mayBelongToProgram(opensBody)) {
      doubtAt(
          std::ranges::find_if(items_, [](const Item& item) { return item.isValue() || item.isString(); }));
    }
    metFunction_ = metFunction_ || (opensBody && !joined_.text().empty());
    if (closer.is("{") && (opensBody || bodyDepth_ > 0)) ++bodyDepth_;
    if (closer.is("}") && bodyDepth_ > 0) --bodyDepth_;
    opener_ = closer;
    items_.clear();
  }

  /// For an expression with no code in strings.
  bool mayBelongToProgram(bool opensBody) const {
    const std::vector<Token> tokens(items_.begin(), items_.end());
    if (bare_ || opener_.is("+=") || hasOneOf(tokens, {"typedef"}) || hasKernelWord(tokens)) return true;
    return opensBody && bodyDepth_ == 0 && !declaresString(tokens) && !hasOneOf(tokens, {"::", "main"});
  }

  void joinExpression() {
    const auto first = std::ranges::find_if(items_, &Item::isString);
    if (joined_.text().empty()) {
      bare_ =
          opener_.kind == TokenKind::End && first == items_.begin() && (!call_ || !call_->initialisesString);
    } else if (!opener_.is("+=")) {
      joined_.endLine();
      if (!opener_.is(",")) doubts_.push_back({Doubt::Kind::SeparateString, first->span});
    }
    const std::span<const Item> before(items_.begin(), first);
    if (std::ranges::count(before, "+", &Item::spelling) > 0 ||
        (!before.empty() && (before.back().isValue() || before.back().is(")")) && !before.back().is("u8"))) {
      if (const auto value = std::ranges::find_if(items_, &Item::isValue); value < first) doubtAt(value);
    }
    for (auto item = first; item != items_.end(); ++item) {
      if (item->isString()) {
        join(*item);
      } else if (item->isValue() && !item[-1].is(".") && !isOneOf(*item, {"s", "sv", "u8"})) {
        doubtAt(item);
      }
    }
  }

  void join(const Item& item) {
    const std::string_view bytes = std::string_view(bytes_).substr(item.span.begin, item.span.size());
    if (item.role == Role::Include) joined_.endLine();
    item.role == Role::Literal ? joined_.addLiteral(bytes, item.span.begin)
                               : joined_.add(bytes, item.span.begin);
    if (item.role == Role::Include || (item.role == Role::Literal && !isClosedLiteral(bytes)))
      joined_.endLine();
    doubtedSinceString_ = false;
  }

  /// One is enough for all that lies between two strings.
  void doubtAt(std::vector<Item>::const_iterator item) {
    if (item == items_.end() || std::exchange(doubtedSinceString_, true)) return;
    doubts_.push_back(
        {joined_.text().empty() ? Doubt::Kind::BeforeStrings : Doubt::Kind::OutsideStrings, item->span});
  }

  std::string_view text_;
  /// The text, with the line breaks that are written out in a macro's argument.
  std::string bytes_;
  std::optional<FirstCall> call_;
  /// None for a file that begins with that call.
  Opening opening_;
  Lexer lexer_;
  int strayBrackets_;
  HostConditionals conditionals_;
  std::set<std::string_view> stringifiers_;
  std::set<std::string_view> hostMacros_;

  /// The expression that is being read, and the token before it.
  std::vector<Item> items_;
  Token opener_;
  /// Of the braces of a function that is in no string.
  size_t bodyDepth_ = 0;
  /// The file begins with its string, so it is pasted into an expression and can hold nothing else.
  bool bare_ = false;
  bool metCall_ = false;
  bool metFunction_ = false;
  bool doubtedSinceString_ = false;
  bool doubtedBranch_ = false;

  JoinedStrings joined_;
  std::vector<Doubt> doubts_;
  std::vector<Span> hostDirectives_;
};

std::optional<Wrapping> readWrapping(std::string_view text) {
  const std::optional<std::string> declared = withMacrosAsVariables(text);
  if (declared) text = *declared;
  const std::optional<FirstCall> call = findFirstCall(text);
  const Opening opening = call ? Opening::None : findOpening(text);
  if (!call && opening == Opening::None) return std::nullopt;
  return WrapperReader(text, call, opening).read();
}

}  // namespace

std::optional<std::string> unwrap(std::string_view text) {
  std::optional<Wrapping> wrapping = readWrapping(text);
  return wrapping ? std::optional(std::move(wrapping->code)) : std::nullopt;
}

std::vector<Doubt> doubtsAbout(std::string_view text) {
  return readWrapping(text).value_or(Wrapping{}).doubts;
}

std::vector<Span> directivesTakenByHost(std::string_view text) {
  return readWrapping(text).value_or(Wrapping{}).hostDirectives;
}

}  // namespace oclsp
