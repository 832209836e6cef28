// Tells a macro that makes a string of a program from one that makes code.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "lsp/source/lexer.hpp"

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

/// What comes first is `NAME(`, alone or as the initialiser of a variable.
std::optional<FirstCall> findFirstCall(std::string_view text);

/// Whether it defines a macro that makes a string of its last argument, and at most declares a variable for
/// it.
bool definesStringifier(std::span<const Token> directive);
bool namesStringifier(std::string_view macro);

/// From behind a call's bracket, passes the arguments that come before the program, such as its name. Returns
/// the offset behind the last comma, if there were any.
std::optional<size_t> skipLeadingArguments(Lexer& lexer);
/// Whether the argument that follows reaches a body or a semicolon, as a whole program does.
bool holdsProgram(Lexer lexer, bool takesCommas);

}  // namespace oclsp
