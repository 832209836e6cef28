#include "lsp/ide/format/format_guard.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/workspace/index/mentions.hpp"

namespace oclsp::ide {
namespace {

/// What lies between two tokens.
struct Gap {
  Token before;
  Token after;
  /// A line break here would end a directive, or begin one.
  bool lineBreakMatters = false;
  bool spaceMatters = false;

  Span span() const { return {before.span.end, after.span.begin}; }

  /// Whether the preprocessor could not tell `token` from the one that follows the gap.
  bool mayLeadTo(const Token& token) const {
    return token.spelling == after.spelling && (!lineBreakMatters || token.startsLine == after.startsLine) &&
           (!spaceMatters || token.followsSpace == after.followsSpace);
  }
};

class GapReader {
 public:
  GapReader(std::string_view code, const Stringification& macros)
      : code_(code), macros_(macros), lexer_(code) {}

  /// The last gap is followed by the token `End`.
  Gap next() {
    Gap gap{last_, lexer_.next()};
    const Token& token = last_ = gap.after;
    gap.lineBreakMatters = inDirective_ || token.is("#");
    if (token.startsLine) {
      if (inDirective_) quotedDepth_ = 0;
      inDirective_ = token.is("#");
      directive_ = token;
      index_ = 0;
      restIsQuoted_ = false;
    } else if (++index_ == 1) {
      directive_ = token;
    }
    const bool defines = inDirective_ && directive_.is("define");
    const bool followsMacroName = defines && index_ == 3;
    if (followsMacroName) {
      restIsQuoted_ = (macros_.quotesConstants && (token.followsSpace || !token.is("("))) ||
                      macros_.quoted.contains(gap.before.spelling) || definesPath();
    }
    if (inDirective_ && index_ == 2) restIsQuoted_ = inclusionNamed(directive_.spelling).has_value();

    const bool inTrigraph = gap.before.is("?") && (token.is("?") || afterTwoQuestionMarks_);
    afterTwoQuestionMarks_ = gap.before.is("?") && token.is("?");
    gap.spaceMatters = followsMacroName || inTrigraph || quotedDepth_ > 0 || (restIsQuoted_ && index_ > 2);

    // `PICK(QUOTE)(a+b)` calls what the first call gives.
    const bool followsQuotingCall = std::exchange(endsQuotingCall_, token.is(")") && quotedDepth_ == 1);
    if (token.is(")") && quotedDepth_ > 0) --quotedDepth_;
    if (token.is("(") && (quotedDepth_ > 0 || followsQuotingCall ||
                          (!followsMacroName && macros_.quoting.contains(gap.before.spelling))))
      ++quotedDepth_;
    return gap;
  }

  /// Whether the token that was read last may end up in a string, or in the name of a header.
  bool isQuoted() const { return restIsQuoted_ || quotedDepth_ > 0; }

 private:
  /// As `#define PART parts/a.h` does, for an `#include` in a unit that may not be known.
  bool definesPath() const {
    const size_t begin = last_.span.begin;
    const std::string_view body = code_.substr(begin, code_.find('\n', begin) - begin);
    const std::string_view beforeComment = body.substr(0, std::min(body.find("//"), body.find("/*")));
    return contains(beforeComment, "/") && !mentionedNames("#define " + std::string(beforeComment)).empty();
  }

  std::string_view code_;
  const Stringification& macros_;
  Lexer lexer_;
  Token last_;
  /// The token's place in its line, and the name of that line's directive.
  size_t index_ = 0;
  Token directive_;
  bool inDirective_ = false;
  bool restIsQuoted_ = false;
  bool afterTwoQuestionMarks_ = false;
  bool endsQuotingCall_ = false;
  /// The open brackets of an argument that may be made into a string.
  size_t quotedDepth_ = 0;
};

/// In bytes.
constexpr size_t longestField = 512;

/// The size of the template field at the `%` that `rest` begins with, or 0 if that is the operator.
size_t percentFieldSize(const Token& before, std::string_view rest) {
  Lexer lexer(rest, 1);
  const Token first = lexer.next();
  if (rest.starts_with("%%")) return 2;
  if (first.isAnyOf({"for", "endfor", "if", "elif", "else", "endif", "while", "endwhile"}))
    return std::min(rest.find_first_of("\r\n"), rest.size());
  const auto isConversion = [](const Token& token) {
    return !token.followsSpace && token.kind != TokenKind::End &&
           (token.kind == TokenKind::Number || contains("sdiufgexr", token.spelling.substr(0, 1)));
  };
  if (rest.starts_with("%(")) {
    if (lexer.next().kind != TokenKind::Identifier || !lexer.next().is(")")) return 0;
    const Token conversion = lexer.next();
    return isConversion(conversion) ? conversion.span.end : 0;
  }
  // `%d` is a field where no operand comes before it, or as a part of a function's name.
  const bool followsOperand =
      before.kind == TokenKind::Punctuation
          ? before.isAnyOf({")", "]", "++", "--"})
          : builtins::find(before.spelling) == nullptr || before.spelling != lowercase(before.spelling);
  return isConversion(first) && (!followsOperand || (first.span.size() == 1 && lexer.next().is("(")))
             ? first.span.end
             : 0;
}

/// The size of the template field that begins with the token after the gap, or 0. It errs towards a field,
/// since code that is taken for one only keeps its layout.
size_t fieldSizeAfter(const Gap& gap, std::string_view code) {
  const Token& token = gap.after;
  const std::string_view rest = code.substr(token.span.begin, longestField);
  const auto through = [rest](std::string_view closer) {
    const size_t at = rest.find(closer);
    return at == npos ? 0 : at + closer.size();
  };
  if (token.is("@")) return 1;
  if (token.is("%")) return percentFieldSize(gap.before, rest);
  if (token.spelling.ends_with('$') && code.substr(token.span.end).starts_with('{')) return through("}");
  if (rest.starts_with("{%")) return through("%}");
  if (rest.starts_with("{#")) return through("#}");
  if (rest.starts_with("<%")) return through("%>");
  if (!rest.starts_with("{{") || Lexer(rest, 2).next().kind == TokenKind::Number) return 0;
  return rest.find_first_of("{};", 2) + 2 == through("}}") ? through("}}") : 0;
}

/// Adds the macros that are handed a quoting one, as in `LIST(QUOTE)`. It may be called on their other
/// arguments, or on any part of their bodies.
void addReceivers(const TokenBuffer& tokens, Stringification& macros) {
  for (const TokenRef token : tokens.all()) {
    if (!token.isAnyOf({",", ")"}) || !macros.quoting.contains(token.previous().spelling)) continue;
    TokenRef call = token.previous().enclosing();
    while (call && !call.is("(")) call = call.enclosing();
    const TokenRef callee = call.previous();
    if (callee.kind == TokenKind::Identifier && !callee.is("defined") &&
        builtins::find(callee.spelling) == nullptr) {
      macros.quoting.emplace(callee.spelling);
      macros.quoted.emplace(callee.spelling);
    }
  }
}

/// Whether the gap still parts its tokens as it did, after the edits inside it.
bool survives(const Gap& gap, std::span<const Edit> edits, std::string_view code) {
  const std::string edited = withEdits(code, {gap.before.span.begin, gap.after.span.end}, edits);
  Lexer lexer(edited);
  if (gap.before.kind != TokenKind::End && lexer.next().spelling != gap.before.spelling) return false;
  const Token after = lexer.next();
  return gap.mayLeadTo(after) && after.span.end == edited.size();
}

/// Empty if the edit touches a wrapper or a replaced word, or changes nothing.
std::optional<Edit> inText(const Edit& edit, const SourceFile& file) {
  const std::string_view old = file.code(edit.span);
  const Location location = file.locate(edit.span);
  if (old == edit.text || old != location.spelling()) return std::nullopt;
  // An edit cannot begin or end within "\r\n" or within a character, so only blanks are trimmed off.
  if (old.find_first_not_of(" \t\n") != npos) return Edit{location.span, edit.text};
  const TextChange change = changeBetween(old, edit.text);
  const size_t offset = location.span.begin;
  return Edit{{offset + change.replaced.begin, offset + change.replaced.end},
              edit.text.substr(change.replaced.begin, change.insertedSize)};
}

bool haveSameTokens(std::string_view before, std::string_view after, const Stringification& macros) {
  GapReader gaps(before, macros);
  for (Lexer lexer(after);;) {
    const Gap gap = gaps.next();
    if (!gap.mayLeadTo(lexer.next())) return false;
    if (gap.after.kind == TokenKind::End) return true;
  }
}

}  // namespace

void Stringification::learnFrom(const PreparedUnit& unit) {
  const analysis::MacroGraph graph(unit);
  const auto namesQuotingMacro = [this](const SourceFile& file) {
    return std::ranges::any_of(quoting, [&](const std::string& macro) {
      return macro != "#" && findWord(file.code(), macro) != npos;
    });
  };
  for (size_t known = 0; known != quoting.size();) {
    graph.addMacrosLeadingTo(quoting);
    known = quoting.size();
    for (const SourcePtr& file : unit.map.sources) {
      if (namesQuotingMacro(*file)) addReceivers(file->tokens(), *this);
    }
  }
  for (const SourcePtr& file : unit.map.sources) {
    const auto isComputedInclude = [&](const Directive& directive) {
      return directive.kind == DirectiveKind::Include &&
             Lexer(file->code(directive.operand)).next().kind == TokenKind::Identifier;
    };
    if (std::ranges::none_of(file->outline().directives, isComputedInclude) && !namesQuotingMacro(*file))
      continue;
    GapReader gaps(file->code(), *this);
    for (Token token = gaps.next().after; token.kind != TokenKind::End; token = gaps.next().after) {
      if (token.kind == TokenKind::Identifier && gaps.isQuoted()) quoted.emplace(token.spelling);
    }
  }
  graph.addWordsReachedFrom(quoted);
}

std::optional<std::vector<Edit>> harmlessEdits(const SourceFile& file, const Replacements& replacements,
                                               const Stringification& macros,
                                               const std::vector<Edit>& edits) {
  std::vector<Edit> kept;
  GapReader gaps(file.code(), macros);
  std::optional<size_t> fieldEnd;
  for (auto edit = edits.begin(); edit != edits.end();) {
    const Gap gap = gaps.next();
    if (const size_t size = fieldSizeAfter(gap, file.code()); size > 0)
      fieldEnd = std::max(fieldEnd.value_or(0), gap.after.span.begin + size);
    const bool touchesField = fieldEnd && gap.span().begin <= *fieldEnd;
    const size_t keptBefore = kept.size();
    std::vector<Edit> inGap;
    for (; edit != edits.end() && edit->span.begin <= gap.span().end; ++edit) {
      std::optional<Edit> placed = gap.span().covers(edit->span) ? inText(*edit, file) : std::nullopt;
      if (!placed) continue;
      inGap.push_back(*edit);
      kept.push_back(std::move(*placed));
    }
    if (!inGap.empty() && (touchesField || !survives(gap, inGap, file.code()))) kept.resize(keptBefore);
  }
  // Edits that are harmless one by one could still close a wrapper, or spell a word that is replaced.
  const Text& text = *file.text();
  const SourceFile edited(file.id(), makeText(withEdits(text.view(), {0, text.size()}, kept)), replacements);
  if (!haveSameTokens(file.code(), edited.code(), macros)) return std::nullopt;
  return kept;
}

}  // namespace oclsp::ide
