// The lints about constants of the wrong type: `double-literal` and `integer-division`.
#pragma once

#include <vector>

#include "lsp/analysis/helper/lints/tree.hpp"
#include "lsp/analysis/lints.hpp"

namespace oclsp::analysis::lints {

/// Without `hasDouble`, the device's compiler takes each literal for a float.
void lintLiterals(const Tree& tree, ParsedUnit& parse, bool hasDouble, std::vector<Lint>& found);

}  // namespace oclsp::analysis::lints
