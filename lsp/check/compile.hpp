// Compiling one unit, wholly or only as far as the compiler's front end.
#pragma once

#include <optional>

#include "lsp/check/builder.hpp"
#include "lsp/check/quick_pass.hpp"

namespace oclsp {

/// With the user's exact text and options.
Task<Verdict> compileWhole(Builder builder, PreparedUnitPtr unit);

/// One verdict for each unit, and no link.
Task<LinkVerdict> compileEach(Builder builder, std::vector<PreparedUnitPtr> units);

/// Stops before code generation, and so misses the errors of that step and the warnings given at the end of
/// a file. With `quick`, compiles only the bodies that it keeps. Empty if the result cannot be trusted.
Task<std::optional<Verdict>> compileFrontEnd(Builder builder, PreparedUnitPtr unit,
                                             std::optional<QuickPass> quick);

/// The verdict on a whole compile that has run.
Task<Verdict> judgeCompile(Builder builder, PreparedUnitPtr unit, StepResult step);

/// Sets `verdict.unlocated` if it has errors and none of them has a position.
void noteUnlocatedFailure(Verdict& verdict, BuildKind kind, std::vector<PreparedUnitPtr> units);

}  // namespace oclsp
