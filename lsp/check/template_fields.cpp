#include "lsp/check/template_fields.hpp"

#include <algorithm>
#include <string_view>

#include "base/strings.hpp"
#include "lsp/check/verdict.hpp"
#include "lsp/source/host_syntax.hpp"
#include "lsp/source/source_file.hpp"

namespace oclsp {
namespace {

/// How far from an error a field is looked for, in bytes of the same line.
constexpr size_t fieldReach = 512;

/// The tokens of each kind of field, with "" for any identifier. None of them is OpenCL C.
const std::vector<std::vector<std::string_view>>& fieldForms() {
  static const std::vector<std::vector<std::string_view>> forms{
      {"$", "{", "", "}"},      {"$", "{", ""},           {"%", "(", "", ")", "s"},
      {"%", "(", "", ")", "d"}, {"%", "(", "", ")", "f"}, {"%", "(", "", ")", "i"},
      {"{", "{", "", "}", "}"}, {"{", "%", ""},           {"@", "", "@"}};
  return forms;
}

bool fitsForm(std::string_view form, const Token& token) {
  if (form.empty()) return token.kind == TokenKind::Identifier;
  // The lexer takes the dollar in `name_${n}` for the end of the name.
  return form == "$" ? token.kind != TokenKind::String && token.spelling.ends_with('$') : token.is(form);
}

std::optional<Location> fieldNear(const Location& at, const Assembly& unit) {
  const SourceFile* file = unit.fileAt(at.path);
  if (file == nullptr) return std::nullopt;
  const size_t offset = file->codeOffset(at.span.begin);
  const std::string_view code = file->code().substr(0, offset + fieldReach);
  const size_t begin = code.substr(0, offset).find_last_of("\r\n") + 1;
  if (offset - begin > fieldReach) return std::nullopt;
  Lexer lexer(code.substr(0, code.find_first_of("\r\n", offset)), begin);
  std::vector<Token> line;
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) line.push_back(token);

  for (const std::vector<std::string_view>& form : fieldForms()) {
    const auto found = std::ranges::search(
        line, form, [](const Token& token, std::string_view part) { return fitsForm(part, token); });
    // `= {{value}}` may as well initialise an array or a struct.
    if (found.empty() || (form[1] == form[0] && hasOneOf({line.begin(), found.begin()}, {"="}))) continue;
    return file->locate({found.front().span.begin, found.back().span.end});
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
    std::optional<Location> field = fieldNear(error.location, unit);
    // The field may stand in a macro that the line uses.
    for (const Note& note : error.notes) {
      if (!field && note.location) field = fieldNear(*note.location, unit);
    }
    if (!field) continue;
    const size_t soundUntil = field->text->slice({0, field->span.begin}).find_last_of(";") + 1;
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
