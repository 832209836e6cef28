// As little of a unit as it takes to understand one piece of it.
#pragma once

#include <string_view>
#include <unordered_set>

#include "lsp/source/assembly.hpp"

namespace oclsp::language {

using Names = std::unordered_set<std::string_view>;

struct Excerpt {
  Assembly assembly;
  /// The functions that are gone altogether, but for those that follow the piece in its file.
  Names omitted;
};

/// The identifiers in `code`, and in the macros of the unit that they lead to.
Names namesReachedFrom(std::string_view code, const Assembly& assembly);

/// Leaves out all bodies but those that overlap `piece` of the code of `file`, which may be null, and all
/// functions whose names are not `needed`.
Excerpt excerptOf(const Assembly& assembly, const SourceFile* file, Span piece, const Names& needed);

}  // namespace oclsp::language
