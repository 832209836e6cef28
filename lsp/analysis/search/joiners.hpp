// No `#include` leads from a file to those that the host joins it to.
#pragma once

#include <string>
#include <vector>

#include "lsp/analysis/unit_reader.hpp"

namespace oclsp::analysis {

/// The inferred programs that have `file` as a part and that spell `name`, which it defines. `origin` is one
/// that reads it. It waits for those that are yet to be inferred.
Task<std::vector<ProgramPtr>> findJoiners(UnitReader& reader, ProgramPtr origin, SourceId file,
                                          std::string name);

}  // namespace oclsp::analysis
