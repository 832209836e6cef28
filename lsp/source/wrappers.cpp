#include "lsp/source/wrappers.hpp"

#include <algorithm>
#include <initializer_list>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/source/condition.hpp"
#include "lsp/source/lexer.hpp"

namespace oclsp {
namespace {

bool isOneOf(const Token& token, std::initializer_list<std::string_view> spellings) {
  return std::ranges::count(spellings, token.spelling) > 0;
}

bool opensDirective(const Token& token) {
  return token.startsLine && token.is("#");
}

/// The tokens after the `#` in `token`, which is left on what follows them.
std::vector<Token> readDirective(Lexer& lexer, Token& token) {
  std::vector<Token> words;
  for (token = lexer.next(); !token.startsLine; token = lexer.next()) words.push_back(token);
  return words;
}

/// Collects the parts of a file that reach the driver, and follows the host's conditionals around them. A
/// condition that is not constant is taken to hold, so that only one of several alternatives is kept.
class KeptParts {
 public:
  void follow(std::span<const Token> directive) {
    if (directive.empty()) return;
    const Token& name = directive.front();
    if (isOneOf(name, {"if", "ifdef", "ifndef"})) {
      groups_.push_back({spans_.size(), skipping()});
    } else if (groups_.empty() || !isOneOf(name, {"elif", "else", "endif"})) {
      return;
    }
    if (name.is("endif")) return groups_.pop_back();
    const std::span<const Token> condition = directive.subspan(1);
    const bool isConstant = !condition.empty() && std::ranges::all_of(condition, [](const Token& token) {
      return token.kind != TokenKind::Identifier || token.is("false");
    });
    Group& group = groups_.back();
    group.skips =
        group.decided || spans_.size() > group.keptBefore || (isConstant && !evaluateCondition(condition));
    group.decided = group.decided || (isConstant && !group.skips);
  }

  bool inConditional() const { return !groups_.empty(); }
  bool skipping() const { return !groups_.empty() && groups_.back().skips; }

  void keep(Span span) {
    if (!skipping()) spans_.push_back(span);
  }

  std::string blankTheRest(std::string text) const {
    const auto blank = [&text](size_t begin, size_t end) {
      std::replace_if(&text[begin], &text[end], [](char c) { return !isSpace(c); }, ' ');
    };
    size_t outside = 0;
    for (const Span span : spans_) blank(std::exchange(outside, span.end), span.begin);
    blank(outside, text.size());
    return text;
  }

 private:
  struct Group {
    size_t keptBefore = 0;
    /// No later branch counts.
    bool decided = false;
    bool skips = false;
  };

  std::vector<Span> spans_;
  std::vector<Group> groups_;
};

bool opensRawString(const Token& token, std::string_view text) {
  return isOneOf(token, {"R", "u8R"}) && text.substr(token.span.end).starts_with('"');
}

/// The host's compiler pastes another wrapped kernel in, which comes to the same as including it.
bool includesKernel(std::span<const Token> directive) {
  if (directive.size() != 2 || !directive[0].is("include")) return false;
  const std::string_view name = directive[1].spelling;
  return name.ends_with('"') && hasOpenClExtension(name.substr(0, name.size() - 1));
}

bool beginsByEndingBranch(std::string_view code) {
  Lexer lexer(code);
  return lexer.next().is("#") && isOneOf(lexer.next(), {"endif", "else", "elif"});
}

std::optional<std::string> unwrapRawStrings(std::string_view text) {
  bool wrapped = false;
  KeptParts parts;
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::End;) {
    if (opensDirective(token)) {
      const size_t begin = token.span.begin;
      const std::vector<Token> directive = readDirective(lexer, token);
      parts.follow(directive);
      if (includesKernel(directive)) parts.keep({begin, directive.back().span.end});
      continue;
    }
    // A string that follows a parameter list belongs to a function of the kernel's.
    if (!wrapped && !parts.skipping() && token.is(")")) return std::nullopt;
    const size_t quote = token.span.end;
    const size_t open = opensRawString(token, text) ? text.find('(', quote) : std::string_view::npos;
    if (open != std::string_view::npos) {
      // A file that hides its delimiters from the driver is OpenCL as it stands.
      if (!wrapped && parts.inConditional() && beginsByEndingBranch(text.substr(open + 1)))
        return std::nullopt;
      wrapped = wrapped || !parts.skipping();
      const std::string closer = ")" + std::string(text.substr(quote + 1, open - quote - 1)) + '"';
      const size_t close = std::min(text.find(closer, open), text.size());
      // The quote of a string that is never closed stays, for the compiler to report.
      parts.keep({close == text.size() ? quote : open + 1, close});
      lexer = Lexer(text, close + closer.size());
    }
    token = lexer.next();
  }
  return wrapped ? std::optional(parts.blankTheRest(std::string(text))) : std::nullopt;
}

/// Whether it defines a macro that gives nothing but a string of its argument.
bool definesStringifier(std::span<const Token> directive) {
  if (directive.empty() || !directive.front().is("define")) return false;
  const auto parametersEnd = std::ranges::find(directive, ")", &Token::spelling);
  std::vector<Token> body(parametersEnd, directive.end());
  std::erase_if(body, [](const Token& token) { return token.kind == TokenKind::String; });
  return body.size() == 3 && body[1].is("#");
}

/// Whether these tokens begin to declare a string of the host's. A kernel's has an address space.
bool declaresString(std::span<const Token> statement) {
  const auto has = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(statement, [&](const Token& token) { return isOneOf(token, words); });
  };
  return has({"char", "string", "string_view"}) && !has({"constant", "__constant", "global", "__global"});
}

/// A call of a macro that may wrap the file.
struct FirstCall {
  std::string_view macro;
  bool initialisesString = false;
  /// The macro is known to make a string, not merely likely to.
  bool isCertain = false;
};

/// For a macro whose definition is unknown. One that a header of the kernel's defines is likely to make code.
bool mayMakeString(std::string_view macro, std::string_view before) {
  const std::string name = lowercase(macro);
  return contains(name, "string") || name.ends_with("str") ||
         (!contains(before, "#include \"") && !contains(before, "#define"));
}

/// Whether the macro's argument reaches a body or a semicolon, as a whole program does.
bool holdsProgram(Lexer lexer, bool takesCommas) {
  int depth = 1;
  bool startsArgument = true;
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    if (token.is(";") || (token.is("{") && !startsArgument)) return true;
    depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
    startsArgument = depth == 1 && token.is(",");
    if (depth == 0 || (startsArgument && !takesCommas)) return false;
  }
  return false;
}

/// Whether the bracket that follows is where a macro's arguments begin, not a constructor's or a function's.
bool endsInMacroName(std::span<const Token> statement) {
  if (statement.empty() || statement.back().kind != TokenKind::Identifier || statement.back().is("string"))
    return false;
  return statement.size() == 1 || isOneOf(statement[statement.size() - 2], {"=", "(", "{"});
}

/// What comes first is `NAME(`, alone or as the initialiser of a variable.
std::optional<FirstCall> findFirstCall(std::string_view text) {
  constexpr size_t longestDeclaration = 64;
  std::set<std::string_view> stringifiers;
  std::vector<Token> statement;
  Lexer lexer(text);
  Token token = lexer.next();
  while (!token.is("(") || !endsInMacroName(statement)) {
    if (opensDirective(token)) {
      const std::vector<Token> directive = readDirective(lexer, token);
      if (definesStringifier(directive)) stringifiers.insert(directive[1].spelling);
      continue;
    }
    statement.push_back(token);
    if (isOneOf(token, {"{", ";"}) && isOneOf(statement.front(), {"namespace", "using"})) {
      statement.clear();
    } else if (token.kind == TokenKind::End || statement.size() > longestDeclaration ||
               isOneOf(token, {";", ")"}) || (isOneOf(token, {"(", "{"}) && !declaresString(statement))) {
      return std::nullopt;
    }
    token = lexer.next();
  }
  FirstCall call{statement.back().spelling, declaresString(statement)};
  call.isCertain = call.initialisesString || stringifiers.contains(call.macro) ||
                   contains(lowercase(call.macro), "stringi");
  if (!holdsProgram(lexer, call.isCertain)) return std::nullopt;
  if (!call.isCertain && !mayMakeString(call.macro, text.substr(0, statement.back().span.begin)))
    return std::nullopt;
  return call;
}

/// How many more closing brackets there are than opening ones, as happens during an edit.
int strayBracketsIn(std::string_view text) {
  int surplus = 0;
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next())
    surplus += token.is(")") ? 1 : token.is("(") ? -1 : 0;
  return surplus;
}

/// Reads to the bracket that ends a call. If an edit has left one open, the last of the file does.
std::optional<size_t> findEndOfCall(Lexer& lexer, int& strayBrackets, std::string& code) {
  std::optional<size_t> last;
  int depth = 1;
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    // A written "\n" becomes a line break in the string, which is how such files hold directives.
    if (code.compare(token.span.begin, 2, "\\n") == 0) code.replace(token.span.begin, 2, " \n");
    if (token.is("(")) ++depth;
    if (!token.is(")")) continue;
    last = token.span.begin;
    if (depth > 1) {
      --depth;
    } else if (strayBrackets-- <= 0) {
      break;
    }
  }
  return last;
}

std::optional<std::string> unwrapStringified(std::string_view text) {
  const std::optional<FirstCall> call = findFirstCall(text);
  if (!call) return std::nullopt;
  std::string code(text);
  int strayBrackets = strayBracketsIn(text);
  bool wrapped = false;
  KeptParts parts;
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::End;) {
    if (opensDirective(token)) {
      parts.follow(readDirective(lexer, token));
      continue;
    }
    if (token.is(call->macro) && Lexer(lexer).next().is("(") && (call->isCertain || !wrapped)) {
      const size_t begin = lexer.next().span.end;
      const std::optional<size_t> end = findEndOfCall(lexer, strayBrackets, code);
      if (!end) return std::nullopt;
      parts.keep({begin, *end});
      wrapped = true;
    } else if (wrapped && token.kind == TokenKind::Identifier && !call->initialisesString) {
      // More code follows, so the macro was one that makes code.
      return std::nullopt;
    }
    token = lexer.next();
  }
  return parts.blankTheRest(std::move(code));
}

}  // namespace

std::optional<std::string> unwrap(std::string_view text) {
  if (auto code = unwrapRawStrings(text)) return code;
  return unwrapStringified(text);
}

}  // namespace oclsp
