// Tells from its beginning whether a file wraps its code in a string.
#pragma once

#include <optional>
#include <string>

#include "lsp/syntax/token_buffer.hpp"

namespace oclsp {

enum class Opening {
  None,
  /// A raw string or a stringify macro, where no kernel would have one.
  Certain,
  /// An ordinary literal, so the rest of the file decides.
  Literal,
};

/// The first string of the host's, if it comes before anything that only a kernel could have.
Opening findOpening(const TokenBuffer& file);

/// For a file of directives alone that defines its program as a macro, as `#define SOURCE "..."` does: the
/// same text with the declaration of a variable in place of each such macro's name.
std::optional<std::string> withMacrosAsVariables(const TokenBuffer& file);

}  // namespace oclsp
