// Says what a declaration is, in the words of OpenCL C.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lsp/clang/libclang.hpp"

namespace oclsp::language {

/// Turns a type or declaration as clang prints it, "const __global float *__private p", into what people
/// write: "global const float *p".
std::string openClSpelling(std::string_view printed);

/// Empty for a cursor that declares no symbol. Never Kernel.
std::optional<SymbolKind> kindOf(CXCursorKind kind);

/// Whether the user gave it no name: a built-in function, which the compiler declares at its first use, or a
/// struct that since version 16 goes by the name of its typedef or by its place.
bool isUnwritten(CXCursor declaration);

/// All but the scope of a local name. `declaration` lies in the user's files.
Symbol describe(CXCursor declaration, Parse& parse, const Files& files);

}  // namespace oclsp::language
