// Verdicts for builds that say nothing about the source.
#pragma once

#include "lsp/check/builder.hpp"

namespace oclsp {

/// For a unit whose `problem` is set.
Verdict unbuildable(const PreparedUnit& unit);

/// For a check that an exception has ended.
Verdict internalError(const PreparedUnit& unit, const std::string& message);

/// For a crash, a time-out or a lost device. `units` is what was being built, with the call `kind`.
Verdict interrupted(const Builder& builder, const BuildOutcome& outcome, BuildKind kind,
                    std::vector<PreparedUnitPtr> units);

/// Finds which of the unit's options, or with `linking` the program's link options, the driver refuses even
/// for an empty kernel, and reports those where they were given. Empty if it refuses none.
Task<std::vector<Diagnostic>> findRefusedOptions(Builder builder, PreparedUnitPtr unit, bool linking);

}  // namespace oclsp
