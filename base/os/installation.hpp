// The version, and where the other parts of this installation are.
#pragma once

#include <string_view>

#include "base/os/path.hpp"

namespace oclsp {

std::string_view version();

/// A helper program, such as "oclsp-driver", which lies beside the running one.
Path helperProgram(std::string_view name);

/// A file in the installation's own library folder, such as the recording layer.
Path privateFile(std::string_view name);

}  // namespace oclsp
