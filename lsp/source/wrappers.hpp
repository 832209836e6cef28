// Kernel files that a C++ host includes as a string literal.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace oclsp {

/// If `text` is wrapped in raw strings or in one stringify macro, the same text with all that is not OpenCL
/// turned into white space. Offsets stay as they are.
std::optional<std::string> unwrap(std::string_view text);

}  // namespace oclsp
