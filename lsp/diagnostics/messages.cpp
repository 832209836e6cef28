#include "lsp/diagnostics/messages.hpp"

#include <algorithm>

#include "base/strings.hpp"

namespace oclsp {

std::string_view quotedAfter(std::string_view message, std::string_view lead) {
  const size_t at = message.find(lead);
  if (at == npos || at + lead.size() >= message.size()) return {};
  message.remove_prefix(at + lead.size());
  const size_t close = message.find(message.front(), 1);
  return (message.front() != '\'' && message.front() != '"') || close == npos ? ""
                                                                              : message.substr(1, close - 1);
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

bool isSyntaxError(const Diagnostic& error) {
  const std::string& message = error.message;
  return message.starts_with("expected") || message.starts_with("extraneous") ||
         message.starts_with("unexpected") || message.starts_with("missing") ||
         message.starts_with("invalid suffix");
}

bool isAboutArgumentCount(const Diagnostic& error) {
  const auto countsArguments = [](const Note& note) { return contains(note.message, "requires"); };
  return contains(error.message, "arguments to function call") ||
         contains(error.message, "arguments in function call") ||
         (contains(error.message, "no matching function") && !error.notes.empty() &&
          std::ranges::all_of(error.notes, countsArguments));
}

bool isAboutMissingHeader(const Diagnostic& diagnostic) {
  const std::string_view written = diagnostic.location.spelling();
  return (contains(diagnostic.message, "not found") || contains(diagnostic.message, "open source file")) &&
         written.size() > 2 &&
         (written.front() == '"' || written.front() == '<' || written.starts_with("\\\""));
}

}  // namespace oclsp
