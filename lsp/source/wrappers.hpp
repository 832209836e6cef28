// Kernel files that a C or C++ host includes as a string literal.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace oclsp {

/// If `text` is wrapped in string literals or in a stringify macro, the same text with all that is not OpenCL
/// turned into white space. Each token keeps its offset.
std::optional<std::string> unwrap(std::string_view text);

/// A place in a wrapped file where only the host knows what the driver gets.
struct Doubt {
  enum class Kind {
    /// A value or a macro among the strings, or code that is in none.
    OutsideStrings,
    /// Such a value before the first string, which a prelude may stand for.
    BeforeStrings,
    /// A macro of the host's in the argument of a stringify macro that expands it.
    HostMacro,
    /// A string that one of the host's conditionals gives in place of an earlier one.
    OtherBranch,
    /// A string in an expression of its own, which may be another program.
    SeparateString,
  };

  Kind kind = Kind::OutsideStrings;
  Span span;
};

/// In order. Empty for a file that is not wrapped.
std::vector<Doubt> doubtsAbout(std::string_view text);

/// The directives in the argument of a stringify macro, which never become a part of the string.
std::vector<Span> directivesTakenByHost(std::string_view text);

}  // namespace oclsp
