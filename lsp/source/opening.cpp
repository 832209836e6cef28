#include "lsp/source/opening.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "base/strings.hpp"
#include "lsp/source/host_syntax.hpp"
#include "lsp/source/joined_strings.hpp"
#include "lsp/source/stringify.hpp"

namespace oclsp {
namespace {

/// Whether a variable is a string, or a function returns one.
bool yieldsString(std::span<const Token> statement) {
  return declaresString({statement.begin(), std::ranges::find(statement, "(", &Token::spelling)});
}

/// `lexer` is behind `token`.
bool stringifiesProgram(const Token& token, Lexer lexer) {
  return namesStringifier(token.spelling) && lexer.next().is("(") && holdsProgram(lexer, true);
}

/// Whether the text ends a branch of `#if` that it did not begin. A raw string that does so has its
/// delimiters hidden from the driver, and the file is OpenCL as it stands.
bool endsOuterBranch(std::string_view text) {
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    if (!opensDirective(token)) continue;
    const Token name = lexer.next();
    if (isOneOf(name, {"if", "ifdef", "ifndef"})) return false;
    if (isOneOf(name, {"endif", "else", "elif"})) return true;
  }
  return false;
}

/// Follows the conditionals that ask whether a driver or the host is reading the file.
class DriverConditionals {
 public:
  void follow(std::span<const Token> directive) {
    if (directive.empty()) return;
    if (isOneOf(directive.front(), {"if", "ifdef", "ifndef"})) {
      if (depth_ > 0 || hasOneOf(directive, {"__OPENCL_VERSION__", "__OPENCL_C_VERSION__"})) ++depth_;
    } else if (directive.front().is("endif") && depth_ > 0) {
      --depth_;
    }
  }

  bool inside() const { return depth_ > 0; }

 private:
  size_t depth_ = 0;
};

}  // namespace

Opening findOpening(std::string_view text) {
  Opening opening = Opening::None;
  HostConditionals conditionals;
  std::vector<Token> before;
  bool pastBrackets = false;
  DriverConditionals driverConditionals;
  Lexer lexer = lexerFor(text);
  for (Token token = lexer.next(); token.kind != TokenKind::End;) {
    if (opensDirective(token)) {
      const std::vector<Token> directive = readDirective(lexer, token);
      conditionals.follow(directive);
      driverConditionals.follow(directive);
      continue;
    }
    if (const std::optional<RawString> raw = rawStringAt(token, text)) {
      const std::string_view contents = text.substr(raw->contents.begin, raw->contents.size());
      if (conditionals.inConditional() && endsOuterBranch(contents)) return Opening::None;
      // A file that a driver reads as it stands may keep some other string for the host.
      const bool isAside =
          driverConditionals.inside() && !(contains(contents, "kernel") && contains(contents, "{"));
      if (!conditionals.skipping() && !isAside) return Opening::Certain;
      lexer = Lexer(text, raw->end);
    } else if (driverConditionals.inside()) {
      if (hasKernelWord({&token, 1}) || token.is("kernel")) return Opening::None;
    } else if (!conditionals.skipping()) {
      // A string that follows a parameter list belongs to a function of the kernel's, unless that returns it.
      if (hasKernelWord({&token, 1}) || (token.is(")") && !yieldsString(before))) break;
      if (yieldsString(before) && stringifiesProgram(token, lexer)) return Opening::Certain;
      pastBrackets = pastBrackets || token.is(")");
      const bool isValue = before.empty() || before.back().is("return") ||
                           (!pastBrackets && isOneOf(before.back(), {"=", "(", "{"}));
      if (token.kind == TokenKind::String && isValue && isClosedLiteral(token.spelling) &&
          (before.empty() || yieldsString(before)))
        opening = Opening::Literal;
      if (token.is(";")) {
        if (pastBrackets) break;
        before = {token};
      } else if (before.size() < longestDeclaration) {
        before.push_back(token);
      }
    }
    token = lexer.next();
  }
  return opening;
}

std::optional<std::string> withMacrosAsVariables(std::string_view text) {
  std::vector<Span> heads;
  Lexer lexer = lexerFor(text);
  for (Token token = lexer.next(); token.kind != TokenKind::End;) {
    if (!opensDirective(token)) return std::nullopt;
    const size_t begin = token.span.begin;
    const std::vector<Token> words = readDirective(lexer, token);
    if (words.size() < 3 || !words[0].is("define")) continue;
    size_t end = words.back().span.end;
    if (const std::optional<RawString> raw = rawStringAt(words[2], text)) {
      end = raw->end;
      lexer = Lexer(text, end);
      token = lexer.next();
    } else if (words[2].kind != TokenKind::String && !namesStringifier(words[2].spelling)) {
      continue;
    }
    const std::string_view value = text.substr(words[2].span.begin, end - words[2].span.begin);
    if (contains(value, "kernel void") && contains(value, "{")) heads.push_back({begin, words[1].span.end});
  }
  if (heads.empty()) return std::nullopt;
  std::string changed(text);
  for (const Span head : heads) {
    std::string declaration = ";char*s=";
    declaration.resize(head.size(), ' ');
    changed.replace(head.begin, head.size(), declaration);
  }
  return changed;
}

}  // namespace oclsp
