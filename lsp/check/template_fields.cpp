#include "lsp/check/template_fields.hpp"

#include <algorithm>
#include <span>
#include <string_view>

#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/check/verdict.hpp"
#include "lsp/record/placeholders.hpp"
#include "lsp/source/host_syntax.hpp"
#include "lsp/source/source_file.hpp"

namespace oclsp {
namespace {

/// How far from an error a field is looked for, in bytes of the same line.
constexpr size_t fieldReach = 512;

/// A token on the line of an error, at which a field may begin.
struct Candidate {
  /// Ends with the line.
  std::string_view code;
  /// From this token on, and then a few of the kind End.
  std::span<const Token> tokens;
  /// Of the kind End at the start of the line.
  Token previous;
  std::string_view message;
  /// The compiler says that this very token cannot stand here.
  bool unexpected = false;

  /// With "" for any identifier.
  bool startsWith(std::initializer_list<std::string_view> form) const {
    return std::ranges::equal(form, tokens.first(form.size()), [](std::string_view part, const Token& token) {
      return part.empty() ? token.kind == TokenKind::Identifier : token.is(part);
    });
  }
};

/// No form that is looked for has more tokens.
constexpr size_t longestForm = 4;

// Each of these gives the end of the field that begins at the candidate, or 0.

size_t dollarField(const Candidate& at) {
  const Token& first = at.tokens[0];
  // The lexer takes the dollar in `name_${n}` for the end of the name.
  if (first.kind != TokenKind::String && first.spelling.ends_with('$') && at.tokens[1].is("{") &&
      at.tokens[2].kind == TokenKind::Identifier)
    return at.tokens[at.tokens[3].is("}") ? 3 : 2].span.end;
  // Compilers allow a dollar in a name that the file declares.
  const bool isUnknown = first.spelling.starts_with('$') && first.spelling.size() > 1 &&
                         contains(at.message, first.spelling) && !contains(at.message, "did you mean '$") &&
                         (contains(at.message, "undeclared") || contains(at.message, "unknown type"));
  return isUnknown ? first.span.end : 0;
}

size_t percentField(const Candidate& at) {
  if (at.previous.kind == TokenKind::End && isOneOf(at.tokens[1], {"for", "if", "while"}))
    return at.tokens[1].span.end;
  const size_t begin = at.tokens[0].span.begin;
  const TemplateText read = readTemplate(at.code.substr(begin), Formatting::Percent, "");
  if (read.placeholders.empty() || read.placeholders.front().span.begin > 0) return 0;
  const std::string_view field = at.code.substr(begin, read.placeholders.front().span.end);
  if (at.startsWith({"%", "("})) {
    // `i %(uint)d` is a remainder and a cast.
    const builtins::Builtin* word = builtins::find(at.tokens[2].spelling);
    if (word != nullptr && word->kind == builtins::Kind::Type && !at.unexpected) return 0;
  } else if (!at.unexpected ||
             std::ranges::count_if(field, [](char c) { return c >= 'A' && c != 'l'; }) > 1) {
    // `i %d` is a remainder, and so is `%size` with its operand left out.
    return 0;
  }
  return begin + field.size();
}

/// Braces around a name may as well initialise an array or a struct, so what stands around them decides.
size_t braceField(const Candidate& at) {
  if (at.startsWith({"{", "%", ""})) return at.tokens[2].span.end;
  if (at.startsWith({"{", "", "}"})) {
    const bool goesOn = at.tokens[3].kind == TokenKind::Identifier || isOneOf(at.tokens[3], {"*", "(", "]"});
    return at.unexpected && goesOn ? at.tokens[2].span.end : 0;
  }
  if (!at.startsWith({"{", "{", ""}) || at.tokens[1].followsSpace) return 0;
  const auto close = std::ranges::find_if(at.tokens.subspan(2), [](const Token& token) {
    return token.kind == TokenKind::End || isOneOf(token, {"{", "}", ";", ","});
  });
  if (!close[0].is("}") || !close[1].is("}")) return 0;
  const bool isNoInitialiser = at.unexpected || close[2].kind == TokenKind::Identifier ||
                               at.previous.is("(") ||
                               trim(at.code.substr(0, at.tokens[0].span.begin)).ends_with(';') ||
                               (at.previous.kind == TokenKind::Identifier && !at.tokens[0].followsSpace &&
                                at.message.starts_with("expected"));
  return isNoInitialiser ? close[1].span.end : 0;
}

size_t endOfField(const Candidate& at) {
  if (at.startsWith({"@", "", "@"})) return at.tokens[2].span.end;
  if (at.startsWith({"%"})) return percentField(at);
  return at.startsWith({"{"}) ? braceField(at) : dollarField(at);
}

std::optional<Location> fieldNear(const Location& at, std::string_view message, const Assembly& unit) {
  const SourceFile* file = unit.fileAt(at.path);
  if (file == nullptr) return std::nullopt;
  const size_t offset = file->codeOffset(at.span.begin);
  const std::string_view code = file->code().substr(0, offset + fieldReach);
  const size_t begin = code.substr(0, offset).find_last_of("\r\n") + 1;
  if (offset - begin > fieldReach) return std::nullopt;
  const std::string_view toLineEnd = code.substr(0, code.find_first_of("\r\n", offset));
  Lexer lexer(toLineEnd, begin);
  std::vector<Token> line;
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) line.push_back(token);
  line.resize(line.size() + longestForm);

  // A closing brace is expected where a comma is missing between two initialisers.
  const bool isSyntax = message.starts_with("expected") && !message.starts_with("expected '}'");
  for (size_t index = 0; line[index].kind != TokenKind::End; ++index) {
    const size_t first = line[index].span.begin;
    const size_t end =
        endOfField({toLineEnd, std::span(line).subspan(index), index > 0 ? line[index - 1] : Token(), message,
                    isSyntax && first == offset});
    if (end > 0) return file->locate({first, end});
  }
  return std::nullopt;
}

}  // namespace

std::optional<Location> takeTemplateErrors(std::vector<Diagnostic>& diagnostics, const Assembly& unit) {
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
    const size_t firstError = error.location.path == field->path ? error.location.span.begin : npos;
    std::erase_if(diagnostics, [&, until = std::min(soundUntil, firstError)](const Diagnostic& each) {
      return isCompileError(each) &&
             (!each.placed || each.location.path != field->path || each.location.span.begin >= until);
    });
    return field;
  }
  return std::nullopt;
}

}  // namespace oclsp
