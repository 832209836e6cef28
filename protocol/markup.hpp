#pragma once

#include <string>
#include <string_view>

namespace oclsp::protocol {

/// What Markdown shows, for a client that cannot show it: no fences, code marks, links, emphasis or escapes.
std::string plainTextOf(std::string_view markdown);

}  // namespace oclsp::protocol
