#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/builtins/typos.hpp"
#include "lsp/diagnostics/messages.hpp"
#include "lsp/ide/fixes/fixes.hpp"

namespace oclsp::ide {
namespace {

bool comesFromMacro(const Diagnostic& diagnostic) {
  return std::ranges::any_of(diagnostic.notes,
                             [](const Note& note) { return contains(note.message, "macro"); });
}

bool canEndStatement(const Token& token) {
  if (token.kind != TokenKind::Punctuation) return token.kind != TokenKind::End;
  return token.closesBracket() || token.isAnyOf({"++", "--"});
}

/// A name or a bracket, with the subscripts, calls and fields that follow it.
std::optional<Span> operandAt(const TokenRef& first) {
  if (first.kind != TokenKind::Identifier && !first.is("(")) return std::nullopt;
  for (TokenRef last = first;;) {
    if (last.opensBracket()) last = last.partner();
    const TokenRef next = last.next();
    // After a bracket, a name shows that the bracket was another cast.
    if (!last || next.kind == TokenKind::Identifier) return std::nullopt;
    if (!next.isAnyOf({"(", "[", ".", "->"})) return Span{first.span.begin, last.span.end};
    last = next.opensBracket() ? next : next.next();
  }
}

class SourceFixer {
 public:
  SourceFixer(const Diagnostic& diagnostic, const SourceFile& file) : diagnostic_(diagnostic), file_(file) {}

  std::vector<Fix> fixes() {
    mendOperator();
    addSemicolon();
    if (!comesFromMacro(diagnostic_)) {
      closeBracket();
      addTagKeyword();
      addAddressSpace();
      convertVector();
    }
    enableExtension();
    return std::move(fixes_);
  }

 private:
  void offer(std::string title, Edit edit, bool preferred = true) {
    fixes_.push_back({std::move(title), file_.id(), file_.text(), {std::move(edit)}, preferred});
  }

  bool says(std::string_view part) const { return contains(diagnostic_.message, part); }

  void mendOperator() {
    const std::string_view written = diagnostic_.location.spelling();
    const std::string_view suggested = quotedAfter(diagnostic_.message, "did you mean to use ");
    std::string_view wanted;
    if ((suggested == "->" && written == ".") || (suggested == "." && written == "->")) wanted = suggested;
    if (written == "=" && says("assignment as a condition")) wanted = "==";
    if (written == "==" && says("equality comparison result unused")) wanted = "=";
    if (written == ";" && says("expected ':' after") && !diagnostic_.pointsBehind) wanted = ":";
    if (!wanted.empty()) fixes_.push_back(replacementIn(file_, diagnostic_.location.span, wanted, true));
  }

  /// Only before the end of a statement or the start of a block: elsewhere a comma may be missing instead.
  void closeBracket() {
    const std::string_view bracket =
        quotedAfter(diagnostic_.message, says("expected a ") ? "expected a " : "expected ");
    const Location& at = diagnostic_.location;
    if ((bracket != ")" && bracket != "]") || (at.spelling() != ";" && at.spelling() != "{")) return;
    // In `v[i = 1;` it does not belong at the end.
    const std::string_view before = file_.code({0, at.span.begin});
    if (bracket == "]" && contains(before.substr(before.rfind('[') + 1), "=")) return;
    offer(fmt::format("Insert '{}'", bracket),
          insertion(tokenBefore(at.span.begin).span.end, std::string(bracket)), false);
  }

  void addTagKeyword() {
    const std::string_view keyword = quotedAfter(diagnostic_.message, "must use ");
    const Location& at = diagnostic_.location;
    if (keyword.empty() || quotedAfter(diagnostic_.message, "refer to type ") != at.spelling()) return;
    offer(fmt::format("Insert '{}'", keyword), insertion(at.span.begin, std::string(keyword) + " "));
  }

  /// The tokens of the declaration or parameter before the name at the diagnostic.
  std::vector<Token> specifiers() const {
    std::vector<Token> tokens;
    for (TokenRef token = tokenBefore(diagnostic_.location.span.begin);
         !token.inDirective() && (token.kind == TokenKind::Identifier || token.is("*"));
         token = tokenBefore(token.span.begin))
      tokens.push_back(token);
    std::ranges::reverse(tokens);
    return tokens;
  }

  void addAddressSpace() {
    const bool ofParameter = says("pointer arguments to kernel functions must reside");
    if (!ofParameter && !says("program scope variable must reside in constant")) return;
    const std::vector<Token> tokens = specifiers();
    const auto has = [&](std::string_view word) {
      return std::ranges::count(tokens, word, &Token::spelling) > 0;
    };
    const auto namesSpace = [&](const char* space) { return has(space) || has(std::string("__") + space); };
    if (std::ranges::any_of(std::array{"global", "local", "private", "generic", "constant"}, namesSpace))
      return;
    const std::string prefix = contains(file_.code(), "__kernel") ? "__" : "";
    if (ofParameter && has("*") && !isSlipOfLanguageWord(tokens.front().spelling)) {
      offer(fmt::format("Insert '{}global'", prefix),
            insertion(tokens.front().span.begin, prefix + "global "), false);
    } else if (!ofParameter && has("const") && !has("*")) {
      const Span span = std::ranges::find(tokens, "const", &Token::spelling)->span;
      fixes_.push_back(replacementIn(file_, span, prefix + "constant", true));
    }
  }

  /// A cast cannot change the type of a vector's lanes.
  void convertVector() {
    if (!says("invalid conversion between ext-vector type") || diagnostic_.location.spelling() != "(") return;
    const std::string_view message = diagnostic_.message;
    const auto widthAt = [&](size_t at) {
      return at == npos ? "" : message.substr(at, message.find('\'', at) - at);
    };
    const size_t target = message.find("(vector of ");
    const size_t source = message.rfind("(vector of ");
    if (target == source || widthAt(target) != widthAt(source)) return;
    const Span opening = diagnostic_.location.span;
    const TokenRef type = file_.tokens().after(opening.end);
    const std::string function = "convert_" + std::string(type.spelling);
    if (builtins::find(function) == nullptr || !type.next().is(")")) return;
    const std::optional<Span> operand = operandAt(type.next().next());
    if (!operand) return;
    const std::string_view text = file_.text()->slice(*operand);
    const bool isEnclosed = text.starts_with('(') && text.find(')') == text.size() - 1;
    offer("Convert with " + function,
          {{opening.begin, operand->end},
           fmt::format("{}({})", function, isEnclosed ? text.substr(1, text.size() - 2) : text)});
  }

  TokenRef tokenBefore(size_t offset) const { return file_.tokens().before(offset); }

  /// Clang points just past the token that the semicolon should follow, which is at the next token if that
  /// touches it. Any other place is one in the expansion of a macro. EDG always points at the next token, and
  /// so does Clang in a `for`.
  void addSemicolon() {
    const std::string& message = diagnostic_.message;
    const bool byEdg = message.starts_with("expected a \";\"");
    if (!byEdg && !message.starts_with("expected ';'")) return;
    if (comesFromMacro(diagnostic_)) return;
    const Span span = diagnostic_.location.span;
    const Token before = tokenBefore(span.begin);
    if (says("'for'")) {
      const bool separatesWords = file_.tokens().after(span.begin).kind == TokenKind::Identifier &&
                                  !diagnostic_.pointsBehind && before.kind != TokenKind::Punctuation;
      if (separatesWords) offer("Insert ';'", insertion(before.span.end, ";"));
      return;
    }
    if (diagnostic_.pointsBehind) return offer("Insert ';'", insertion(span.end, ";"));
    if (canEndStatement(before) && (byEdg || before.span.end == span.begin)) {
      offer("Insert ';'", insertion(before.span.end, ";"));
    }
  }

  size_t endOfGuard() const {
    const Outline& outline = file_.outline();
    return !outline.guard.empty() && outline.directives.size() > 1 ? outline.directives[1].span.end : 0;
  }

  /// Before the first code after `from`, and before the comment that stands directly above that.
  size_t placeForPragma(size_t from) const {
    const std::string_view code = file_.code();
    size_t end = from;
    std::optional<size_t> paragraph;
    Lexer lexer(code, end);
    while (true) {
      const Token token = lexer.nextOrComment();
      const auto lineBreaks = std::ranges::count(code.substr(end, token.span.begin - end), '\n');
      if (lineBreaks > 1 || (!paragraph && (lineBreaks > 0 || from == 0))) paragraph = token.span.begin;
      if (token.kind != TokenKind::Comment) return paragraph.value_or(token.span.begin);
      end = token.span.end;
    }
  }

  /// The last word of the latest pragma before the diagnostic that turns the extension off.
  std::optional<Token> latestDisabling(std::string_view extension) const {
    std::optional<Token> latest;
    for (const TokenRef token : file_.tokens().in({0, diagnostic_.location.span.begin})) {
      if (!token.is("EXTENSION") || !token.next().isAnyOf({extension, "all"})) continue;
      if (const TokenRef behaviour = token.next().next().next(); behaviour.is("disable")) latest = behaviour;
    }
    return latest;
  }

  void enableExtension() {
    const std::string extension = advisedWord(diagnostic_, "#pragma OPENCL EXTENSION ");
    if (extension.empty()) return;
    const Text& text = *file_.text();
    const std::optional<Token> disabling = latestDisabling(extension);
    const size_t at = placeForPragma(disabling ? disabling->span.end : endOfGuard());
    const Span line = text.lineAround(at);
    const std::string_view indentation = text.slice({line.begin, at});
    const std::string newLine = lineEndingOf(text.view());
    // A directive cannot stand in the argument of a macro that makes a string.
    const std::string_view before = text.slice({0, at});
    const bool inMacro =
        contains(before, "(") && !contains(file_.code({0, at}), "(") && !contains(before, "R\"");
    const std::string pragma = fmt::format("OPENCL EXTENSION {} : enable", extension);
    const std::string statement = inMacro ? fmt::format("_Pragma(\"{}\")", pragma) : "#pragma " + pragma;
    offer("Enable " + extension,
          insertion(at, trim(indentation).empty() ? statement + newLine + std::string(indentation)
                                                  : newLine + statement + newLine));
  }

  const Diagnostic& diagnostic_;
  const SourceFile& file_;
  std::vector<Fix> fixes_;
};

}  // namespace

std::vector<Fix> sourceFixes(const Diagnostic& diagnostic, const SourceFile& file) {
  return SourceFixer(diagnostic, file).fixes();
}

}  // namespace oclsp::ide
