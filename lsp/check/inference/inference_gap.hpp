// Says once what an inferred build lacks, in place of all the errors that follow from it.
#pragma once

#include <optional>
#include <vector>

#include "lsp/check/builder.hpp"

namespace oclsp {

/// Takes out of `compiled` and `linked` all that may come from an assumed value, or from something that the
/// host supplies. Returns the warning that stands for the errors among them.
std::optional<Diagnostic> takeDoubtfulErrors(const Builder& builder, const PreparedUnit& unit,
                                             std::vector<Diagnostic>& compiled,
                                             std::vector<Diagnostic>& linked);

}  // namespace oclsp
