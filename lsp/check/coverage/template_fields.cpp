#include "lsp/check/coverage/template_fields.hpp"

#include <algorithm>
#include <string_view>

#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/check/verdict.hpp"
#include "lsp/host/placeholders.hpp"
#include "lsp/preprocess/source_file.hpp"

namespace oclsp {
namespace {

/// How far from an error a field is looked for, in bytes of the same line.
constexpr size_t fieldReach = 512;

/// Whether the field that begins at `first` cannot be C, although C has text of that form too. `unexpected`
/// says that the compiler's `message` is a syntax error at this very token.
bool isNoCode(std::string_view field, const TokenRef& first, const TokenRef& following,
              std::string_view message, bool unexpected) {
  const bool wordFollows = following.kind == TokenKind::Identifier;
  if (field.starts_with("%(")) {
    // `i %(uint)d` is a remainder and a cast.
    const builtins::Builtin* word = builtins::find(first.next().next().spelling);
    return unexpected || word == nullptr || word->kind != builtins::Kind::Type;
  }
  // `i %d` is a remainder, and so is `%size` with its operand left out.
  if (field.starts_with('%'))
    return unexpected && std::ranges::count_if(field, [](char c) { return c >= 'A' && c != 'l'; }) <= 1;
  // Braces around a name may as well initialise an array or a struct, so what stands around them decides.
  if (field.starts_with("{{")) {
    const TokenRef previous = first.previous();
    return unexpected || wordFollows || previous.isAnyOf({"(", ";"}) ||
           (previous.kind == TokenKind::Identifier && !first.followsSpace && message.starts_with("expected"));
  }
  if (field.starts_with('{') && !field.starts_with("{%"))
    return unexpected && (wordFollows || following.isAnyOf({"*", "(", "]"}));
  return true;
}

/// Compilers allow a dollar in a name, so `$size` is a field only if it is undeclared.
bool isUnknownDollarName(std::string_view word, std::string_view message) {
  return word.starts_with('$') && word.size() > 1 && contains(message, word) &&
         !contains(message, "did you mean '$") &&
         (contains(message, "undeclared") || contains(message, "unknown type"));
}

std::optional<Location> fieldNear(const Location& at, std::string_view message, const PreparedUnit& unit) {
  const SourceFile* file = unit.fileAt(at.source);
  if (file == nullptr) return std::nullopt;
  const size_t offset = file->codeOffset(at.span.begin);
  const std::string_view code = file->code().substr(0, offset + fieldReach);
  const size_t begin = code.substr(0, offset).find_last_of("\r\n") + 1;
  if (offset - begin > fieldReach) return std::nullopt;
  const size_t lineEnd = std::min(code.find_first_of("\r\n", offset), code.size());

  // A closing brace is expected where a comma is missing between two initialisers.
  const bool isSyntax = message.starts_with("expected") && !message.starts_with("expected '}'");
  for (const TokenRef token : file->tokens().in({begin, lineEnd})) {
    const size_t first = token.span.begin;
    // Mako's control lines.
    if (token.startsLine && token.is("%") && token.next().isAnyOf({"for", "if", "while"}))
      return file->locate({first, token.next().span.end});
    // The lexer takes the dollar in `name_${n}` for the end of the name.
    const size_t start = token.spelling.ends_with('$') ? std::min(token.span.end, lineEnd) - 1 : first;
    const size_t end = start + templateFieldLength(code.substr(start, lineEnd - start));
    const TokenRef following = file->tokens().in({end, lineEnd}).front();
    if (end > start &&
        isNoCode(file->code({start, end}), token, following, message, isSyntax && first == offset))
      return file->locate({first, end});
    if (isUnknownDollarName(token.spelling, message)) return file->locate(token.span);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Location> takeTemplateErrors(std::vector<Diagnostic>& diagnostics, const PreparedUnit& unit) {
  const auto isCompileError = [](const Diagnostic& each) {
    return isError(each) && each.kind == DiagnosticKind::Compile;
  };
  for (const Diagnostic& error : diagnostics) {
    if (!isCompileError(error) || !error.placed) continue;
    std::optional<Location> field = fieldNear(error.location, error.message, unit);
    // The field may stand in a macro that the line uses.
    for (const Note& note : error.notes) {
      if (!field && note.location) field = fieldNear(*note.location, error.message, unit);
    }
    if (!field) continue;
    const size_t soundUntil = field->text->slice({0, field->span.begin}).rfind(';') + 1;
    const size_t firstError = error.location.source == field->source ? error.location.span.begin : npos;
    std::erase_if(diagnostics, [&, until = std::min(soundUntil, firstError)](const Diagnostic& each) {
      return isCompileError(each) &&
             (!each.placed || each.location.source != field->source || each.location.span.begin >= until);
    });
    return field;
  }
  return std::nullopt;
}

}  // namespace oclsp
