#pragma once

#include <memory>
#include <string>

#include "driver/worker/offline/offline_compiler.hpp"

namespace oclsp {

/// Builds with ocloc's library. An empty `library` is looked for where the system looks.
std::unique_ptr<OfflineCompiler> loadIntelCompiler(const std::string& library);

}  // namespace oclsp
