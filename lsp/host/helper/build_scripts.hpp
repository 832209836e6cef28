// Reads makefiles and CMake, as far as they hand options to kernel files or join them.
#pragma once

#include <string_view>

#include "lsp/host/helper/node.hpp"

namespace oclsp::host {

/// `text` must outlive the result.
Module parseBuildScript(std::string_view text);

}  // namespace oclsp::host
