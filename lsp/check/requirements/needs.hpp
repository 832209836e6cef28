// Reads from a compiler's message which optional part of the language the code has used.
#pragma once

#include <optional>
#include <string>

#include "lsp/builtins/requirement.hpp"
#include "lsp/diagnostics/diagnostic.hpp"

namespace oclsp {

struct LanguageNeed {
  /// The subject of the note "... needs ...", such as "Arithmetic on half" or "'ctz'".
  std::string subject;
  builtins::Requirement requirement;
};

/// Empty for a mistake that no device or option would mend, such as a mistyped name.
std::optional<LanguageNeed> needBehind(const Diagnostic& diagnostic);

}  // namespace oclsp
