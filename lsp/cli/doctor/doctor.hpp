#pragma once

#include "base/os/path.hpp"
#include "lsp/cli/doctor/findings.hpp"

namespace oclsp {

/// Tests all that oclsp depends on, with the settings that apply to `path`, a canonical file or folder. It
/// runs a loop of its own, and returns when every test has ended.
DoctorReport examineInstallation(const Path& path);

}  // namespace oclsp
