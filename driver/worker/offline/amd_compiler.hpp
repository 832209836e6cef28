#pragma once

#include <memory>
#include <string>

#include "driver/worker/offline/offline_compiler.hpp"

namespace oclsp {

/// Builds with comgr. An empty `library` is looked for in ROCm's folder and where the system looks.
std::unique_ptr<OfflineCompiler> loadAmdCompiler(const std::string& library);

}  // namespace oclsp
