// Says where the user's text did not reach the compiler, so that it neither looks clean nor causes false
// errors.
#pragma once

#include <vector>

#include "lsp/check/builder.hpp"

namespace oclsp {

/// Whether the unit has a wrapped file of which only the host knows the whole text.
bool hasUnknownHostText(const PreparedUnit& unit);

/// Replaces the errors that may come from what oclsp could not read in the unit's wrapped files with one that
/// says "not checked".
void replaceErrorsFromHostText(Verdict& verdict, const PreparedUnit& unit);

/// Warns at each such place that has no diagnostic yet.
void warnOfUnknownHostText(std::vector<Diagnostic>& diagnostics, const PreparedUnit& unit);

}  // namespace oclsp
