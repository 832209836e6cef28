#include "lsp/host/wrappers.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "base/strings.hpp"
#include "lsp/host/host_syntax.hpp"
#include "lsp/host/joined_strings.hpp"
#include "lsp/host/opening.hpp"
#include "lsp/host/stringify.hpp"
#include "lsp/syntax/file_types.hpp"

namespace oclsp {
namespace {

/// The host's compiler pastes another wrapped kernel in, which has the effect of including it.
bool includesKernel(TokenRange words) {
  const std::string_view name = words[1].spelling;
  return words.size() == 2 && words[0].is("include") && name.ends_with('"') &&
         hasOpenClExtension(name.substr(0, name.size() - 1));
}

/// A token of host code, or a whole string. The span of a raw string or a call is that of its contents.
struct Item : Token {
  enum class Role { Other, Literal, Verbatim, Include } role = Role::Other;

  bool isString() const { return role != Role::Other; }
  bool isValue() const {
    return !isString() && kind != TokenKind::Punctuation && !isAnyOf({"std", "string", "string_view"});
  }
  /// As opposed to a name or an option.
  bool isCode() const {
    if (role != Role::Literal) return isString();
    return spelling.find_first_of(";{}#") != std::string_view::npos || contains(spelling, "\\n");
  }
  /// Any line of a program, in an array of them.
  bool mayBeLine() const {
    return role == Role::Literal && !spelling.starts_with("\"-") &&
           (spelling.find_first_of(" (),=") != std::string_view::npos || isAnyOf({"\"else\"", "\"do\""}));
  }
};

/// Reads a wrapped file one expression at a time, and joins those strings that hold code.
class WrapperReader {
 public:
  WrapperReader(const TokenBuffer& file, std::optional<FirstCall> call, Opening opening)
      : file_(file),
        bytes_(file.text()),
        call_(call),
        opening_(opening),
        strayBrackets_(std::ranges::count(file.all(), ")", &Token::spelling) -
                       std::ranges::count(file.all(), "(", &Token::spelling)) {}

  /// Empty if the file turns out to be no wrapper.
  std::optional<Wrapping> read() && {
    for (const TokenRef token : file_.all()) {
      if (token.span.begin < callEnd_) continue;
      if (token.startsDirective()) followDirective(*file_.directiveAt(token.span.begin));
      if (token.inDirective()) continue;
      const std::optional<Item> item = readItem(token);
      if (!item) return std::nullopt;
      // Of a raw string, only the prefix is marked.
      take(*item, rawStringContents(token) ? Span{token.span.begin, bytes_.find('"', token.span.begin)}
                                           : token.span);
    }
    endExpression({});
    if (opening_ == Opening::Literal && !literalsHoldProgram()) return std::nullopt;
    std::ranges::stable_sort(unknown_, {}, &UnknownHostText::span);
    return Wrapping{makeText(joined_.laidOver(file_.text())), std::move(unknown_),
                    std::move(hostDirectives_)};
  }

 private:
  using Role = Item::Role;

  /// A kernel may include a file that is one string, and a host program may begin with its kernel's.
  bool literalsHoldProgram() const {
    const std::string_view code = joined_.text();
    return (bare_ || !metFunction_) && ((contains(code, "(") && contains(code, "{")) ||
                                        contains(code, "#define") || contains(code, "typedef"));
  }

  void followDirective(const Directive& directive) {
    const TokenRange words = file_.wordsOf(directive);
    conditionals_.follow(words);
    notedBranch_ = notedBranch_ && conditionals_.skipping();
    if (words.size() < 2 || conditionals_.skipping()) return;
    if (directive.kind == DirectiveKind::Define)
      (definesStringifier(words) ? stringifiers_ : hostMacros_).insert(directive.subject);
    if (includesKernel(words)) {
      take({{TokenKind::String, directive.span}, Role::Include}, directive.span);
    } else if (words[0].is("include") && !items_.empty() && items_.back().isString()) {
      items_.push_back({{TokenKind::Identifier, directive.span, "", true, true}});
    }
  }

  std::optional<Item> readItem(const TokenRef& token) {
    if (const std::optional<Span> raw = rawStringContents(token))
      return Item{{TokenKind::String, *raw}, Role::Verbatim};
    if (token.kind == TokenKind::String) return Item{token, Role::Literal};
    if (token.kind != TokenKind::Identifier) return Item{token};
    if (callsStringifier(token)) return readCall(token);
    // More code follows, so the macro was one that makes code.
    const bool mayMakeCode = call_ && !call_->initialisesString && !(call_->isCertain && call_->standsAlone);
    return mayMakeCode && metCall_ ? std::nullopt : std::optional(Item{token});
  }

  /// Whether just one token lies between `token` and a closing bracket.
  bool endsCallSoon(const Token& token) const {
    const TokenRange rest = file_.in({token.span.end, npos});
    return !rest[0].isAnyOf({"(", ")"}) && rest[1].is(")");
  }

  bool callsStringifier(const TokenRef& name) const {
    const TokenRef open = name.next();
    if (!open.is("(")) return false;
    if (call_ && !call_->isCertain) return name.is(call_->macro) && !metCall_;
    const bool known = (call_ && name.is(call_->macro)) || stringifiers_.contains(name.spelling) ||
                       namesStringifier(name.spelling);
    if (!known) return !items_.empty() && items_.back().isString() && holdsProgram(open, true);
    // A lone word is a value of the host's, such as a size.
    return !endsCallSoon(open);
  }

  /// Reads to the bracket that ends a call. If an edit has left one open, the last of the file does. The
  /// host's preprocessor counts only parentheses, and one call may open a brace that the next closes, so the
  /// buffer's pairs do not apply.
  std::optional<Item> readCall(const TokenRef& name) {
    metCall_ = true;
    const size_t begin = afterLeadingArguments(name.next());
    std::optional<size_t> end;
    // Where further arguments, such as a name, begin behind the program.
    std::optional<size_t> programEnd;
    Token previous;
    int depth = 1;
    // A macro that hands its argument on to another lets the host expand its own macros in it.
    bool expands = hostMacros_.contains(name.spelling) && !conditionals_.skipping();
    for (const TokenRef token : file_.in({begin, npos})) {
      callEnd_ = token.span.end;
      // A written "\n" becomes a line break in the string, which is how such files hold directives.
      if (bytes_.compare(token.span.begin, 2, "\\n") == 0) bytes_.replace(token.span.begin, 2, " \n");
      if (token.startsDirective() && !conditionals_.skipping())
        noteHostDirective(*file_.directiveAt(token.span.begin));
      if (expands && hostMacros_.contains(token.spelling)) {
        unknown_.push_back({HostTextKind::HostMacro, token.span});
        expands = false;
      }
      if (depth == 1 && token.is(",") && previous.isAnyOf({";", "}"}) && endsCallSoon(token))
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

  /// A conditional is noted once, at its start. `#if 0` is not, as it has the same effect in the host.
  void noteHostDirective(const Directive& directive) {
    const TokenRange words = file_.wordsOf(directive);
    if (words.empty() || words[0].isAnyOf({"elif", "else", "endif"}) ||
        (words.size() == 2 && words[0].is("if") && words[1].kind == TokenKind::Number))
      return;
    hostDirectives_.push_back(directive.span);
  }

  /// `opener` is where the item begins.
  void take(const Item& item, Span opener) {
    if (conditionals_.skipping()) {
      if (item.isCode() && conditionals_.skippingAlternative() && !std::exchange(notedBranch_, true))
        unknown_.push_back({HostTextKind::OtherBranch, opener});
    } else if (item.isAnyOf({";", ",", "=", "+=", "{", "}", "return"})) {
      endExpression(item);
    } else {
      if (item.isCode()) conditionals_.noteString();
      items_.push_back(item);
    }
  }

  void endExpression(const Token& closer) {
    const bool opensBody = closer.is("{") && !items_.empty() && items_.back().is(")");
    // In a function, a literal that is not stored is more likely a message.
    const bool literalsCount = bodyDepth_ == 0 || opener_.isAnyOf({"=", "+=", "return"});
    const bool listsLines = opening_ == Opening::Literal && bodyDepth_ == 0 && opener_.isAnyOf({"{", ","});
    const auto holdsCode = [&](const Item& item) {
      return (item.isCode() || (listsLines && item.mayBeLine())) &&
             (literalsCount || item.role != Role::Literal);
    };
    if (std::ranges::any_of(items_, holdsCode)) {
      joinExpression();
    } else if (!joined_.text().empty() && mayBelongToProgram(opensBody)) {
      noteUnknown(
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
    if (bare_ || opener_.is("+=") || hasOneOf(tokens, {"typedef"}) ||
        std::ranges::any_of(tokens, isKernelWord))
      return true;
    return opensBody && bodyDepth_ == 0 && !declaresString(tokens) && !hasOneOf(tokens, {"::", "main"});
  }

  void joinExpression() {
    const auto first = std::ranges::find_if(items_, &Item::isString);
    if (joined_.text().empty()) {
      bare_ =
          opener_.kind == TokenKind::End && first == items_.begin() && (!call_ || !call_->initialisesString);
    } else if (!opener_.is("+=")) {
      joined_.endLine();
      if (!opener_.is(",")) unknown_.push_back({HostTextKind::SeparateString, first->span});
    }
    const std::span<const Item> before(items_.begin(), first);
    if (std::ranges::count(before, "+", &Item::spelling) > 0 ||
        (!before.empty() && (before.back().isValue() || before.back().is(")")) && !before.back().is("u8"))) {
      if (const auto value = std::ranges::find_if(items_, &Item::isValue); value < first) noteUnknown(value);
    }
    for (auto item = first; item != items_.end(); ++item) {
      if (item->isString()) {
        join(*item);
      } else if (item->isValue() && !item[-1].is(".") && !item->isAnyOf({"s", "sv", "u8"})) {
        noteUnknown(item);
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
    notedSinceString_ = false;
  }

  /// Only the first item between two strings is noted.
  void noteUnknown(std::vector<Item>::const_iterator item) {
    if (item == items_.end() || std::exchange(notedSinceString_, true)) return;
    unknown_.push_back(
        {joined_.text().empty() ? HostTextKind::BeforeStrings : HostTextKind::OutsideStrings, item->span});
  }

  const TokenBuffer& file_;
  /// The text, with the line breaks that are written out in a macro's argument.
  std::string bytes_;
  std::optional<FirstCall> call_;
  /// None for a file that begins with that call.
  Opening opening_;
  /// How many more closing parentheses there are than opening ones, as happens during an edit.
  std::ptrdiff_t strayBrackets_;
  /// Where the last call of a stringify macro ended.
  size_t callEnd_ = 0;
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
  bool notedSinceString_ = false;
  bool notedBranch_ = false;

  JoinedStrings joined_;
  std::vector<UnknownHostText> unknown_;
  std::vector<Span> hostDirectives_;
};

std::optional<Wrapping> readHostCode(const TokenBuffer& file) {
  if (const std::optional<std::string> declared = withMacrosAsVariables(file))
    return readHostCode(TokenBuffer(*declared, LexerMode::Cpp));
  const std::optional<FirstCall> call = findFirstCall(file);
  const Opening opening = call ? Opening::None : findOpening(file);
  if (!call && opening == Opening::None) return std::nullopt;
  return WrapperReader(file, call, opening).read();
}

}  // namespace

std::optional<Wrapping> readWrapping(const TokenBuffer& file) {
  // Only raw strings give a text other tokens in C++ than in OpenCL C.
  for (size_t at = 0; (at = file.text().find("R\"", at)) != npos; ++at) {
    if (file.at(at).isAnyOf({"R", "u8R"})) return readHostCode(TokenBuffer(file.text(), LexerMode::Cpp));
  }
  return readHostCode(file);
}

std::optional<std::string> unwrap(std::string_view text) {
  const std::optional<Wrapping> wrapping = readHostCode(TokenBuffer(text, LexerMode::Cpp));
  return wrapping ? std::optional(std::string(wrapping->code->view())) : std::nullopt;
}

}  // namespace oclsp
