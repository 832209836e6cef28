#pragma once

#include <string_view>
#include <vector>

#include "base/os/path.hpp"

namespace oclsp {

/// `*` and `?` stay within one name, `**` spans folders, and `[a-z]` and `{a,b}` give choices.
bool matchesGlob(std::string_view pattern, std::string_view path);

/// What an argument such as `src/*.cl` names on Windows, whose shells leave that to the program. It stays as
/// it is on other systems, and if nothing matches.
std::vector<Path> expandArgument(const Path& argument);

}  // namespace oclsp
