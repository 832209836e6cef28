// Tells from its beginning whether a file is a string of the host's.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace oclsp {

enum class Opening {
  None,
  /// A raw string or a stringify macro, where no kernel would have one.
  Certain,
  /// An ordinary literal, which the rest of the file has to bear out.
  Literal,
};

/// The first string of the host's, if it comes before anything that only a kernel could have.
Opening findOpening(std::string_view text);

/// For a file of directives alone that defines its program as a macro, as `#define SOURCE "..."` does: the
/// same text with the declaration of a variable in place of each such macro's name.
std::optional<std::string> withMacrosAsVariables(std::string_view text);

}  // namespace oclsp
