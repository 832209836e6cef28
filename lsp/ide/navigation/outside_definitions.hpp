// Where a name is defined that the program at hand lacks.
#pragma once

#include <string>
#include <vector>

#include "lsp/workspace/project.hpp"

namespace oclsp::ide {

/// One place for each kernel file of the workspace, and each file that the host may join, that defines the
/// name and is no part of the unit. Only the nearest `limits::filesSearchedForName` files are read.
std::vector<Location> definitionsOutside(const PreparedUnit& unit, const std::string& name, Project& project);

}  // namespace oclsp::ide
