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

/// All but the scope of a local name. `declaration` lies in the user's files.
Symbol describe(CXCursor declaration, Parse& parse, const Files& files);

}  // namespace oclsp::language
