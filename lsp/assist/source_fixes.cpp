#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "base/edit_distance.hpp"
#include "base/strings.hpp"
#include "lsp/assist/fixes.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/diagnostics/token_span.hpp"
#include "lsp/source/lexer.hpp"

namespace oclsp::assist {
namespace {

constexpr auto npos = std::string_view::npos;

/// What the first quotes after `lead` hold.
std::string_view quotedAfter(std::string_view message, std::string_view lead) {
  const size_t at = message.find(lead);
  if (at == npos || at + lead.size() >= message.size()) return {};
  message.remove_prefix(at + lead.size());
  const size_t close = message.find(message.front(), 1);
  return (message.front() != '\'' && message.front() != '"') || close == npos ? ""
                                                                              : message.substr(1, close - 1);
}

/// PoCL 3.1 renames the built-ins.
std::string_view withoutPoclPrefix(std::string_view name) {
  return name.starts_with("_cl_") ? name.substr(4) : name;
}

std::string_view suggestedName(const Diagnostic& diagnostic) {
  std::string_view name = quotedAfter(diagnostic.message, "did you mean ");
  for (const Note& note : diagnostic.notes) {
    if (name.empty()) name = quotedAfter(note.message, "did you mean ");
  }
  return std::ranges::all_of(name, isIdentifierChar) ? withoutPoclPrefix(name) : "";
}

/// For when the compiler suggests nothing: of the words in `before` and then of the built-ins, those that are
/// closest to `name`.
std::vector<std::string_view> nearestNames(std::string_view name, std::string_view before, bool isMember) {
  constexpr size_t mostOffered = 3;
  constexpr size_t longest = 100;
  if (name.size() < 3 || name.size() > longest) return {};
  std::vector<std::string_view> nearest;
  size_t least = name.size() < 5 ? 1 : 2;
  const auto consider = [&](std::string_view other) {
    if (other == name || other.size() + least < name.size() || name.size() + least < other.size()) return;
    const size_t distance = editDistance(name, other);
    if (distance < least) nearest.clear();
    least = std::min(least, distance);
    if (distance == least && nearest.size() < mostOffered && std::ranges::count(nearest, other) == 0) {
      nearest.push_back(other);
    }
  };
  Lexer lexer(before);
  for (Token word = lexer.next(); word.kind != TokenKind::End; word = lexer.next()) {
    if (word.kind == TokenKind::Identifier && builtins::find(word.spelling) == nullptr)
      consider(word.spelling);
  }
  for (const builtins::Builtin& builtin : builtins::all()) {
    if (!isMember && builtin.kind != builtins::Kind::Attribute) consider(builtin.name);
  }
  return nearest;
}

/// Where the name that the message quotes first is written. An error in a macro stands on the macro's use,
/// with a note at its body.
std::optional<Span> mistypedName(const Diagnostic& diagnostic) {
  const std::string_view name = quotedName(diagnostic.message);
  const auto spanIn = [name](const Location& location) -> std::optional<Span> {
    const size_t at = name.empty() ? npos : findWord(location.spelling(), name);
    if (at == npos) return std::nullopt;
    return Span{location.span.begin + at, location.span.begin + at + name.size()};
  };
  if (const auto span = spanIn(diagnostic.location)) return span;
  for (const Note& note : diagnostic.notes) {
    if (!note.location || note.location->text != diagnostic.location.text) continue;
    if (const auto span = spanIn(*note.location)) return span;
  }
  return std::nullopt;
}

bool comesFromMacro(const Diagnostic& diagnostic) {
  return std::ranges::any_of(diagnostic.notes,
                             [](const Note& note) { return contains(note.message, "macro"); });
}

bool canEndStatement(const Token& token) {
  if (token.kind != TokenKind::Punctuation) return token.kind != TokenKind::End;
  return token.is(")") || token.is("]") || token.is("}") || token.is("++") || token.is("--");
}

class SourceFixer {
 public:
  SourceFixer(const Diagnostic& diagnostic, const SourceFile& file) : diagnostic_(diagnostic), file_(file) {}

  std::vector<Fix> fixes() {
    mendName();
    mendMemberAccess();
    addSemicolon();
    enableExtension();
    return std::move(fixes_);
  }

 private:
  void offer(std::string title, Edit edit, bool preferred = true) {
    fixes_.push_back({std::move(title), file_.path(), file_.text(), {std::move(edit)}, preferred});
  }

  void offerReplacement(Span span, std::string_view text, bool preferred = true) {
    offer(fmt::format("Change '{}' to '{}'", file_.text()->slice(span), text), {span, std::string(text)},
          preferred);
  }

  void mendName() {
    const auto span = mistypedName(diagnostic_);
    if (!span) return;
    const std::string_view written = file_.text()->slice(*span);
    // A built-in that this device or version lacks is spelled rightly.
    if (isAboutUnknownName(diagnostic_) && builtins::find(written) != nullptr) return;
    if (const std::string_view suggested = suggestedName(diagnostic_); !suggested.empty()) {
      return offerReplacement(*span, suggested);
    }
    const bool isMember = diagnostic_.message.starts_with("no member named");
    if (!isMember && !isAboutUnknownName(diagnostic_)) return;
    const std::string_view before = file_.code({0, diagnostic_.location.span.begin});
    for (const std::string_view name : nearestNames(written, before, isMember)) {
      offerReplacement(*span, name, false);
    }
  }

  void mendMemberAccess() {
    const std::string_view wanted = quotedAfter(diagnostic_.message, "did you mean to use ");
    const std::string_view written = diagnostic_.location.spelling();
    if ((wanted == "->" && written == ".") || (wanted == "." && written == "->")) {
      offerReplacement(diagnostic_.location.span, wanted);
    }
  }

  Token tokenBefore(size_t offset) const {
    Lexer lexer(file_.code().substr(0, offset));
    Token last;
    for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) last = token;
    return last;
  }

  /// Clang points just past the token that the semicolon should follow, which is at the next token if that
  /// touches it. Any other place is one in the expansion of a macro. EDG always points at the next token.
  void addSemicolon() {
    const std::string& message = diagnostic_.message;
    const bool byEdg = message.starts_with("expected a \";\"");
    if (!byEdg && (!message.starts_with("expected ';'") || contains(message, "'for'"))) return;
    if (comesFromMacro(diagnostic_)) return;
    const Span span = diagnostic_.location.span;
    if (diagnostic_.pointsBehind) return offer("Insert ';'", insertion(span.end, ";"));
    const Token before = tokenBefore(span.begin);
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
    Lexer lexer(file_.code({0, diagnostic_.location.span.begin}));
    for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
      if (!token.is("EXTENSION")) continue;
      const Token name = lexer.next();
      lexer.next();
      const Token behaviour = lexer.next();
      if ((name.is(extension) || name.is("all")) && behaviour.is("disable")) latest = behaviour;
    }
    return latest;
  }

  void enableExtension() {
    const std::string extension = advisedWord(diagnostic_, "#pragma OPENCL EXTENSION ");
    if (extension.empty()) return;
    const Text& text = *file_.text();
    const std::optional<Token> disabling = latestDisabling(extension);
    const size_t at = placeForPragma(disabling ? disabling->span.end : endOfGuard());
    const Span line = text.lineSpan(text.positionOf(at, ColumnUnit::Byte).line);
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

std::string advisedWord(const Diagnostic& diagnostic, std::string_view lead) {
  for (const Note& note : diagnostic.notes) {
    const size_t at = note.location ? npos : note.message.find(lead);
    if (at == npos) continue;
    const size_t begin = at + lead.size();
    return note.message.substr(begin, note.message.find(' ', begin) - begin);
  }
  return {};
}

bool isAboutUnknownName(const Diagnostic& diagnostic) {
  const std::string& message = diagnostic.message;
  return diagnostic.kind == DiagnosticKind::Compile &&
         (contains(message, "undeclared") || contains(message, "unknown type name") ||
          contains(message, "implicit declaration") || contains(message, "\" is undefined") ||
          contains(message, "declared implicitly"));
}

}  // namespace oclsp::assist
