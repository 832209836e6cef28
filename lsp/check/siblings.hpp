// With no settings, oclsp cannot know which files a host links. A file beside the kernel may have what it
// lacks.
#pragma once

#include <string>

#include "lsp/check/builder.hpp"

namespace oclsp {

/// A kernel file in the same folder as `unit` that defines `function` for others to call, or null.
Task<AssemblyPtr> findSiblingDefining(Builder builder, AssemblyPtr unit, std::string function);

/// Turns the error about an undefined function into a warning that says how to link `sibling`.
void pointToSibling(Diagnostic& undefined, const Assembly& unit, const Assembly& sibling);

}  // namespace oclsp
