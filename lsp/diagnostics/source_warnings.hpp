// oclsp gives the driver the text that the user means. These warn where a host would give it something else.
#pragma once

#include <vector>

#include "lsp/diagnostics/diagnostic.hpp"
#include "lsp/preprocess/prepared_unit.hpp"

namespace oclsp {

/// One warning for each file whose bytes on disk a compiler would refuse, with the code "encoding", and one
/// for each directive that the host's preprocessor takes out of a string, with the code "host-directive".
std::vector<Diagnostic> sourceWarnings(const PreparedUnit& unit);

}  // namespace oclsp
