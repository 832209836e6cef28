// A lint may rest on a value that oclsp has assumed. It is the user's only if other values give it too.
#pragma once

#include <optional>

#include "lsp/preprocess/prepared_unit.hpp"

namespace oclsp {

/// The unit with another number or type in place of each assumed one, which is the same unit if nothing is
/// assumed. Empty if the host supplies code, which may hold the very barrier that seems to be missing.
std::optional<Unit> withOtherAssumptions(const Program& program, const PreparedUnit& prepared);

}  // namespace oclsp
