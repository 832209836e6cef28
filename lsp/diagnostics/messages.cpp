#include "lsp/diagnostics/messages.hpp"

#include <algorithm>

#include "base/strings.hpp"

namespace oclsp {

bool saysAny(const Diagnostic& diagnostic, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases,
                             [&](std::string_view phrase) { return contains(diagnostic.message, phrase); });
}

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
  return diagnostic.kind == DiagnosticKind::Compile &&
         saysAny(diagnostic, {"undeclared", "unknown type name", "implicit declaration", "\" is undefined",
                              "declared implicitly"});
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

bool isAboutMagnitude(const Diagnostic& error) {
  return saysAny(error, {"negative", "zero", "too large", "duplicate case", "static_assert",
                         "static assertion", "excess elements", "out of range", "exceeds", "power of",
                         "positive", "invalid value", "redefinition with different types"});
}

bool isAboutOperandTypes(const Diagnostic& error) {
  return saysAny(error, {"ambiguous", "no matching function", "more than one instance", "invalid operands",
                         "initializer must be", "not an integer", "integer type", "integer constant",
                         "vector", "conflicting types", "incompatible", "greater rank"});
}

bool isAboutMissingHeader(const Diagnostic& diagnostic) {
  const std::string_view written = diagnostic.location.spelling();
  return (contains(diagnostic.message, "not found") || contains(diagnostic.message, "open source file")) &&
         written.size() > 2 &&
         (written.front() == '"' || written.front() == '<' || written.starts_with("\\\""));
}

}  // namespace oclsp
