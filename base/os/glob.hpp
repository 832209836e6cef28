#pragma once

#include <string_view>

namespace oclsp {

/// `*` and `?` stay within one name, `**` spans folders, and `[a-z]` and `{a,b}` give choices.
bool matchesGlob(std::string_view pattern, std::string_view path);

}  // namespace oclsp
