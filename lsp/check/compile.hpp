// Compiling one unit, wholly or only as far as the compiler's front end.
#pragma once

#include <optional>

#include "lsp/check/builder.hpp"
#include "lsp/check/quick_pass.hpp"

namespace oclsp {

/// With the user's exact text and options.
Task<Verdict> compileWhole(Builder builder, AssemblyPtr unit);

/// Stops before code generation, and so misses what only that finds and the warnings that come at the end of
/// a file. With `quick`, compiles only the bodies that it keeps. Empty if the result cannot be trusted.
Task<std::optional<Verdict>> compileFrontEnd(Builder builder, AssemblyPtr unit,
                                             std::optional<QuickPass> quick);

/// The verdict on a whole compile that has run.
Task<Verdict> judgeCompile(Builder builder, AssemblyPtr unit, StepResult step);

/// Sets the verdict's mystery if it has errors and none of them has a place.
void noteMystery(Verdict& verdict, BuildKind kind, std::vector<AssemblyPtr> units);

}  // namespace oclsp
