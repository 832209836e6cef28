// A kernel file may be a template that its host fills in, and no OpenCL C until then.
#pragma once

#include <optional>
#include <vector>

#include "lsp/diagnostics/diagnostic.hpp"
#include "lsp/preprocess/prepared_unit.hpp"

namespace oclsp {

/// If the compiler failed on a line with a field such as `${type}`, `%(size)d` or `{{ name }}`, returns that
/// field, and takes the errors from its statement onwards out of `diagnostics`.
std::optional<Location> takeTemplateErrors(std::vector<Diagnostic>& diagnostics, const PreparedUnit& unit);

}  // namespace oclsp
