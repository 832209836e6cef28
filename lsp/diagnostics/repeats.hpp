#pragma once

#include <vector>

#include "lsp/diagnostics/diagnostic.hpp"

namespace oclsp {

/// Drops each warning with no place that is also there with one. AMD's compiler reports a loop that it could
/// not unroll, and its back end does so again without knowing where.
void dropUnplacedRepeats(std::vector<Diagnostic>& diagnostics);

}  // namespace oclsp
