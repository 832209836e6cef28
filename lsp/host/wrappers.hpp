// Kernel files that a C or C++ host includes as a string literal.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lsp/syntax/token_buffer.hpp"

namespace oclsp {

enum class HostTextKind {
  /// A value or a macro between the strings, or code that is in no string.
  OutsideStrings,
  /// Such a value before the first string. A prelude in the settings may supply it.
  BeforeStrings,
  /// A macro of the host's in the argument of a stringify macro that expands it.
  HostMacro,
  /// A string that one of the host's conditionals gives in place of an earlier one.
  OtherBranch,
  /// A string in an expression of its own, which may be another program.
  SeparateString,
};

/// A place in a wrapped file where only the host knows what the driver gets.
struct UnknownHostText {
  HostTextKind kind = HostTextKind::OutsideStrings;
  Span span;
};

struct Wrapping {
  /// The file with all that is not OpenCL C turned into white space. Each token keeps its offset.
  TextPtr code;
  /// In order.
  std::vector<UnknownHostText> unknownText;
  /// The directives in the argument of a stringify macro, which never become a part of the string.
  std::vector<Span> hostDirectives;
};

/// Empty unless the file is wrapped in string literals or in a stringify macro.
std::optional<Wrapping> readWrapping(const TokenBuffer& file);

/// The `code` of the wrapping of `text`, if it has one.
std::optional<std::string> unwrap(std::string_view text);

}  // namespace oclsp
