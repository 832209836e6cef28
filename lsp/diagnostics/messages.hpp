// Reads facts out of the wording of a diagnostic.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "lsp/diagnostics/diagnostic.hpp"

namespace oclsp {

bool saysAny(const Diagnostic& diagnostic, std::initializer_list<std::string_view> phrases);
/// The text between the first pair of quotes that follows `lead` in the message.
std::string_view quotedAfter(std::string_view message, std::string_view lead);
/// The word that follows `lead` in the first of the diagnostic's notes that has it, or empty.
std::string advisedWord(const Diagnostic& diagnostic, std::string_view lead);
/// Whether the compiler says, in any vendor's words, that it does not know the name at the diagnostic.
bool isAboutUnknownName(const Diagnostic& diagnostic);
bool isSyntaxError(const Diagnostic& error);
bool isAboutArgumentCount(const Diagnostic& error);
/// Whether another number, of the same type, could mend it.
bool isAboutMagnitude(const Diagnostic& error);
bool isAboutOperandTypes(const Diagnostic& error);
/// Whether it stands on the name of an `#include`, with its quotes, that was not found.
bool isAboutMissingHeader(const Diagnostic& diagnostic);

}  // namespace oclsp
