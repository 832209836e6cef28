// With no settings, oclsp cannot know which files a host links. A file beside the kernel may have what it
// lacks.
#pragma once

#include <string>

#include "lsp/check/builder.hpp"

namespace oclsp {

/// Whether `other` is a kernel file, or a buffer named like one, in the folder of `source`.
bool isSibling(const SourceId& source, const SourceId& other);

/// A kernel file in the same folder as `unit` that defines `function` for others to call, or null.
Task<PreparedUnitPtr> findSiblingDefining(Builder builder, PreparedUnitPtr unit, std::string function);

/// Turns the error about an undefined function into a warning that says how to link `sibling`.
void pointToSibling(Diagnostic& undefined, const PreparedUnit& unit, const PreparedUnit& sibling);

}  // namespace oclsp
