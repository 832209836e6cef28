#include "lsp/source/wrappers.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/source/lexer.hpp"

namespace oclsp {
namespace {

void blank(std::string& text, Span span) {
  std::replace_if(&text[span.begin], &text[span.end], [](char c) { return !isSpace(c); }, ' ');
}

/// Reads the rest of the directive that `token` opens, and leaves `token` on what follows.
Span skipDirective(Lexer& lexer, Token& token) {
  Span span = token.span;
  for (token = lexer.next(); !token.startsLine; token = lexer.next()) span.end = token.span.end;
  return span;
}

bool opensDirective(const Token& token) {
  return token.startsLine && token.is("#");
}

bool opensRawString(const Token& token, std::string_view text) {
  return (token.is("R") || token.is("u8R")) && text.substr(token.span.end).starts_with('"');
}

/// The host's compiler pastes another wrapped kernel in, which comes to the same as including it.
bool includesKernel(std::string_view directive) {
  return contains(directive, "include") && directive.ends_with('"') &&
         hasOpenClExtension(directive.substr(0, directive.size() - 1));
}

std::optional<std::string> unwrapRawStrings(std::string_view text) {
  std::optional<std::string> code;
  std::vector<Span> kept;
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::End;) {
    if (opensDirective(token)) {
      const Span directive = skipDirective(lexer, token);
      if (includesKernel(text.substr(directive.begin, directive.size()))) kept.push_back(directive);
      continue;
    }
    if (!code && token.is("(")) return std::nullopt;
    const size_t open = opensRawString(token, text) ? text.find('(', token.span.end) : std::string_view::npos;
    if (open != std::string_view::npos) {
      if (!code) code = std::string(text);
      const std::string closer =
          ")" + std::string(text.substr(token.span.end + 1, open - token.span.end - 1)) + '"';
      const size_t close = std::min(text.find(closer, open), text.size());
      kept.push_back({open + 1, close});
      lexer = Lexer(text, close + closer.size());
    }
    token = lexer.next();
  }
  if (!code) return std::nullopt;
  size_t outside = 0;
  for (const Span span : kept) {
    blank(*code, {outside, span.begin});
    outside = span.end;
  }
  blank(*code, {outside, text.size()});
  return code;
}

/// Whether the directives before a macro's use leave it likely that the macro makes a string. One that a
/// header of the kernel's defines is more likely to make code.
bool makesString(std::string_view macro, std::string_view before) {
  const size_t definition = findWord(before, macro);
  if (definition != std::string_view::npos && contains(before.substr(0, definition), "define")) {
    const std::string_view line = before.substr(definition, before.find('\n', definition) - definition);
    if (contains(line, "#") && !contains(line, "##")) return true;
  }
  const std::string name = lowercase(macro);
  if (contains(name, "string") || name.ends_with("str")) return true;
  return !contains(before, "#include \"") && !contains(before, "#define");
}

/// Whether the macro's first argument reaches a brace or a semicolon, as a whole program does.
bool holdsProgram(Lexer lexer) {
  int depth = 1;
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    if (token.is("{") || token.is(";")) return true;
    depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
    if (depth == 0 || (depth == 1 && token.is(","))) return false;
  }
  return false;
}

std::optional<std::string> unwrapStringified(std::string_view text) {
  // What comes first is `NAME(`, or a declaration that ends in `= NAME(`.
  Lexer lexer(text);
  Token beforeName;
  Token name;
  Token token = lexer.next();
  while (!token.is("(")) {
    if (token.kind == TokenKind::End || token.is("{") || token.is(";")) return std::nullopt;
    if (opensDirective(token)) {
      skipDirective(lexer, token);
      continue;
    }
    beforeName = std::exchange(name, token);
    token = lexer.next();
  }
  if (name.kind != TokenKind::Identifier || !(beforeName.kind == TokenKind::End || beforeName.is("=")) ||
      !holdsProgram(lexer) || !makesString(name.spelling, text.substr(0, name.span.begin))) {
    return std::nullopt;
  }

  std::string code(text);
  blank(code, {0, token.span.end});
  std::optional<size_t> close;
  for (token = lexer.next(); token.kind != TokenKind::End;) {
    if (opensDirective(token)) {
      skipDirective(lexer, token);
      continue;
    }
    // A written "\n" becomes a line break in the string, which is how such files hold directives.
    if (text.substr(token.span.begin).starts_with("\\n")) code.replace(token.span.begin, 2, " \n");
    if (token.is(")")) {
      close = token.span.begin;
    } else if (!token.is(";")) {
      close.reset();
    }
    token = lexer.next();
  }
  if (!close) return std::nullopt;
  blank(code, {*close, code.size()});
  return code;
}

}  // namespace

std::optional<std::string> unwrap(std::string_view text) {
  if (auto code = unwrapRawStrings(text)) return code;
  return unwrapStringified(text);
}

}  // namespace oclsp
