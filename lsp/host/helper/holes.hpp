// Chooses values for the fields of a program whose values only the running host knows.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lsp/host/helper/flat_text.hpp"

namespace oclsp::host {

/// Gives each open field a value of the kind that its place needs, and marks it as unknown if none serves.
std::vector<StringPiece> withHolesFilled(const FlatText& program);

/// A value of the kind that the program's uses of the macro need. `hint` is that of an open field.
std::string valueForMacro(const FlatText& program, std::string_view macro, std::string_view hint);

}  // namespace oclsp::host
