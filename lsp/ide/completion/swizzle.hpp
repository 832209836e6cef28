// What a name after a vector's dot selects.
#pragma once

#include <string>
#include <string_view>

#include "lsp/analysis/completion.hpp"

namespace oclsp::ide {

/// Whether it would select lanes of a vector that is wide enough.
bool looksLikeSwizzle(std::string_view name);

/// As Markdown. `name` looks like a swizzle.
std::string describeSwizzle(std::string_view name, const analysis::MemberBase& vector);

bool isVectorWidth(size_t lanes);

}  // namespace oclsp::ide
