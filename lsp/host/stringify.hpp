// Tells a macro that makes a string of a program from one that makes code.
#pragma once

#include <optional>
#include <string_view>

#include "lsp/syntax/token_buffer.hpp"

namespace oclsp {

/// A call of a macro that may wrap the file.
struct FirstCall {
  std::string_view macro;
  bool initialisesString = false;
  /// Nothing but directives and namespaces comes before it.
  bool standsAlone = false;
  /// The macro is known to make a string, not merely likely to.
  bool isCertain = false;
};

/// Empty unless the file's code begins with `NAME(`, alone or as the initialiser of a variable.
std::optional<FirstCall> findFirstCall(const TokenBuffer& file);

/// Whether the words of a directive define a macro that makes a string of its last argument, and at most
/// declares a variable for it.
bool definesStringifier(TokenRange words);
bool namesStringifier(std::string_view macro);

/// `open` is the bracket of a call. Returns the offset after the one-token arguments, such as a name, that
/// come before the program. With none, that is the end of the bracket.
size_t afterLeadingArguments(const TokenRef& open);
/// Whether the call's argument has a function body or a semicolon, as a whole program does.
bool holdsProgram(const TokenRef& open, bool takesCommas);

}  // namespace oclsp
