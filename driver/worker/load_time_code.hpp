// Finds out whether loading a program would run some of it. Creating a kernel loads its program, and on a CPU
// device that code runs in this process and can call the C library.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace oclsp {

/// Looks at the binary of a compiled unit, not of a linked program: PoCL loads a program to give that.
///
/// Returns what may run, such as "a constructor", or an empty string if nothing can. Returns nothing if the
/// binary is not LLVM bitcode, in which case it cannot tell. With `runsOnHost`, it also reports inline
/// assembly, sections and reserved symbols, since a source can register a constructor through those too.
std::optional<std::string> findLoadTimeCode(std::string_view binary, bool runsOnHost);

}  // namespace oclsp
