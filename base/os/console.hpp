// Standard output for results, and standard error for progress and problems.
#pragma once

#include <string_view>

namespace oclsp {

enum class Stream { Input, Output, Error };

/// Flushes. Text from outside must go through `printable` first. Throws if standard output does not take it
/// all, so that no command succeeds with its results lost.
void print(Stream stream, std::string_view text);
/// Prints "oclsp: MESSAGE" and a newline on standard error, made printable.
void complain(std::string_view message);

bool isTerminal(Stream stream);
/// Whether it is a terminal that knows escape sequences. A console of Windows is first told to.
bool takesEscapes(Stream stream);
/// Such a terminal, unless it is dumb or NO_COLOR is set.
bool usesColour(Stream stream);

}  // namespace oclsp
