#include "lsp/ide/completion/surroundings.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/strings.hpp"

namespace oclsp::ide {
namespace {

bool isName(const Token& token) {
  return token.kind == TokenKind::Identifier;
}

/// The name before a parenthesis, unless it is a keyword.
bool namesFunction(const TokenRef& name) {
  return isName(name) && !name.isAnyOf({"if", "for", "while", "switch", "return", "sizeof", "else", "case",
                                        "defined", "__attribute__"});
}

/// Whether a parenthesis follows a type and a name, as that of a function's parameters does.
bool followsTypeAndName(const TokenRef& open) {
  const TokenRef type = open.previous().previous();
  return open.is("(") && namesFunction(open.previous()) && (isName(type) || type.is("*"));
}

/// The inner parenthesis of `__attribute__((`.
bool listsAttributes(const TokenRef& open) {
  return open.is("(") && open.enclosing().is("(") && open.enclosing().previous().is("__attribute__");
}

/// As `TokenBuffer::codeBefore`, but of each conditional it sees only the branch nearest to `offset`.
TokenRef codeBeforeInBranch(const TokenBuffer& tokens, size_t offset) {
  TokenRef token = tokens.before(offset);
  while (token.inDirective()) {
    const Directive* directive = tokens.directiveAt(token.span.begin);
    while (directive->kind != DirectiveKind::EndIf && tokens.previousBranch(*directive) != nullptr)
      directive = tokens.previousBranch(*directive);
    token = tokens.before(directive->span.begin);
  }
  return token;
}

/// Describes the code that ends with `last`. Nothing before the offset `start` counts.
void describeCode(const TokenBuffer& tokens, TokenRef last, size_t start, bool inMacro,
                  Surroundings& around) {
  const auto counts = [start](const TokenRef& token) { return token && token.span.begin >= start; };
  if (!counts(last)) last = {};

  // This stops at a semicolon, which also closes the brackets that a half-typed statement has left open.
  std::vector<std::pair<TokenRef, size_t>> openWithCommas;
  size_t commas = 0;
  size_t firstAssignment = npos;
  for (TokenRef token = last; counts(token) && !token.is(";");
       token = inMacro ? token.previous() : codeBeforeInBranch(tokens, token.span.begin)) {
    if (token.opensBracket()) openWithCommas.emplace_back(token, std::exchange(commas, 0));
    if (token.closesBracket() && token.partner()) token = token.partner();
    if (token.is(",")) ++commas;
    if (!token.is("=")) continue;
    firstAssignment = token.span.begin;
    const TokenRef type = token.previous().previous();
    if (around.initialisedType.empty() && isName(type)) around.initialisedType = type.spelling;
  }
  TokenRef brace = last;
  while (counts(brace) && !brace.is("{")) brace = brace.enclosing();
  const bool outsideBraces = !inMacro && !counts(brace);
  const TokenRef innermost = openWithCommas.empty() ? TokenRef() : openWithCommas.front().first;
  const bool inParentheses = innermost.isAnyOf({"(", "["}) || last.enclosing().previous().is("for");

  around.kind = last.isAnyOf({".", "->"})    ? CursorKind::Member
                : listsAttributes(innermost) ? CursorKind::Attribute
                                             : CursorKind::Code;
  around.previous = last.spelling;
  around.atFileScope = outsideBraces && firstAssignment == npos;
  around.startsStatement =
      !inMacro && (!last || last.is("else") || (last.isAnyOf({";", "{", "}"}) && !inParentheses));
  if (last.is(".") && isName(last.previous()) && !last.previous().previous().isAnyOf({".", "->"}))
    around.owner = last.previous().spelling;
  for (const auto& [open, argument] : openWithCommas) {
    const TokenRef name = open.previous();
    const bool isDeclared = outsideBraces && open == openWithCommas.back().first &&
                            open.span.begin < firstAssignment && followsTypeAndName(open);
    if (!open.is("(") || !counts(name) || !namesFunction(name) || isDeclared) continue;
    around.call = {std::string(name.spelling), argument, listsAttributes(open.enclosing()), name.span.begin};
    break;
  }
}

/// Whether a function's body begins in `span` inside the parameters or the body of another function.
bool hasNestedFunction(const TokenBuffer& tokens, Span span) {
  size_t endOfOuter = 0;
  for (const TokenRef token : tokens.in(span)) {
    const bool opensBody = token.is("{") && followsTypeAndName(token.previous().partner());
    if (token.inDirective() || (!opensBody && !(token.is("(") && followsTypeAndName(token)))) continue;
    if (opensBody && token.span.begin < endOfOuter) return true;
    endOfOuter = std::max(endOfOuter, token.partner() ? token.partner().span.begin : span.end);
  }
  return false;
}

/// `words` follow `#pragma`.
CursorKind kindInPragma(TokenRange words) {
  if (words.empty()) return CursorKind::Pragma;
  if (words[0].is("unroll")) return CursorKind::Code;
  if (!words[0].is("OPENCL")) return CursorKind::Nowhere;
  if (words.size() == 1) return CursorKind::OpenClPragma;
  if (words[1].is("FP_CONTRACT")) return words.size() == 2 ? CursorKind::PragmaSwitch : CursorKind::Nowhere;
  if (!words[1].is("EXTENSION")) return CursorKind::Nowhere;
  if (words.size() == 2) return CursorKind::ExtensionName;
  return words.back().is(":") ? CursorKind::ExtensionBehaviour : CursorKind::Nowhere;
}

/// `words` are those from the directive's name up to the word that is being typed at `offset`.
void describeDirective(const TokenBuffer& tokens, TokenRange words, size_t offset, Surroundings& around) {
  const TokenRef name = words[0];
  if (!name) {
    around.kind = CursorKind::DirectiveName;
  } else if (name.is("define")) {
    const TokenRef endOfHead = words[2].is("(") && !words[2].followsSpace ? words[2].partner() : words[1];
    if (endOfHead && endOfHead.span.end <= words.back().span.end)
      describeCode(tokens, words.back(), endOfHead.span.end, true, around);
  } else if (name.is("pragma")) {
    around.kind = kindInPragma(words.dropFront(1));
  } else if (name.spelling.starts_with("if") || name.spelling.starts_with("elif") || name.is("undef")) {
    around.kind = CursorKind::Condition;
  } else if (name.is("include") && words[1]) {
    const char opener = words[1].spelling.front();
    const std::string_view path = tokens.text().substr(0, offset).substr(words[1].span.begin + 1);
    around.closer = opener == '<' ? '>' : '"';
    if ((opener != '<' && opener != '"') || path.find(around.closer) != npos) return;
    around.kind = CursorKind::IncludePath;
    around.typed = path;
  }
}

/// The word that is being typed at `offset`, which may be empty, or else the comment or literal around it. It
/// is found by lexing the last few tokens again with a letter added, and has no spelling.
Token wordEndingAt(const TokenBuffer& tokens, size_t offset) {
  const TokenRef earlier = tokens.before(offset > 0 ? offset - 1 : 0);
  const size_t start = earlier ? earlier.span.begin : 0;
  const std::string probe = std::string(tokens.text().substr(start, offset - start)) + 'x';
  Lexer lexer(probe);
  Token word = lexer.nextOrComment();
  while (word.span.end < probe.size()) word = lexer.nextOrComment();
  return {word.kind, {start + word.span.begin, offset}, {}, word.startsLine};
}

}  // namespace

Surroundings surroundingsAt(const SourceFile& file, size_t offset) {
  const TokenBuffer& tokens = file.tokens();
  const Token word = wordEndingAt(tokens, offset);
  Surroundings around;
  if (isName(word)) around.typed = file.code(word.span);
  if (const TokenRef before = tokens.before(word.span.begin); before.inDirective() && !word.startsLine) {
    const size_t hash = tokens.directiveAt(before.span.begin)->span.begin;
    describeDirective(tokens, tokens.in({hash, isName(word) ? word.span.begin : offset}).dropFront(1), offset,
                      around);
  } else {
    // Starting at the last function keeps this quick, and unaffected by a stray bracket in an earlier one.
    size_t start = 0;
    for (const FunctionShape& function : file.outline().functions) {
      if (function.extent.begin <= offset) start = std::max(start, function.extent.begin);
    }
    describeCode(tokens, codeBeforeInBranch(tokens, word.span.begin), start, false, around);
    around.afterUnclosedFunction = hasNestedFunction(tokens, {start, offset});
  }
  if (!isName(word) && around.kind != CursorKind::IncludePath) around.kind = CursorKind::Nowhere;
  return around;
}

}  // namespace oclsp::ide
