// Says what a declaration is, in the words of OpenCL C.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lsp/analysis/helper/libclang.hpp"

namespace oclsp::analysis {

/// Turns a type or declaration as clang prints it, "const __global float *__private p", into what people
/// write: "global const float *p".
std::string openClSpelling(std::string_view printed);

std::vector<CXCursor> fieldsOf(CXType record);

/// A function as clang prints it, with its attributes and without its body.
std::string headOf(CXCursor function);
bool isKernel(CXCursor function);

/// Empty for a cursor that declares no symbol. Never Kernel.
std::optional<SymbolKind> kindOf(CXCursorKind kind);

/// Whether the declaration has no name in the source. That is true of a built-in function, which the compiler
/// declares at its first use, and of an unnamed struct, for which libclang 16 and later make up a name.
bool isUnwritten(CXCursor declaration);

/// Fills in all but the scope of a local name. `declaration` must lie in the user's files.
Symbol describe(CXCursor declaration, ParsedUnit& parse);

}  // namespace oclsp::analysis
