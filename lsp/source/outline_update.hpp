// Keeps an outline up to date while the user types in one function.
#pragma once

#include <optional>
#include <string_view>

#include "lsp/source/outline.hpp"

namespace oclsp {

/// What `outlineOf(after)` would give, from the outline of `before` and one body. Empty unless the change
/// lies within a body and leaves the rest of the file as it was.
std::optional<Outline> updatedOutline(const Outline& outline, std::string_view before,
                                      std::string_view after);

}  // namespace oclsp
