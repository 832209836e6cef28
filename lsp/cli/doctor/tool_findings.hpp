// The programs that single features need.
#pragma once

#include <vector>

#include "lsp/cli/doctor/findings.hpp"

namespace oclsp {

std::vector<DoctorFinding> examineTools();

}  // namespace oclsp
