#pragma once

#include "lsp/host/host_facts.hpp"

namespace oclsp::host {

/// Parses host code and follows its strings. It needs a deep stack.
HostFacts readHost(HostLanguage language, std::string_view text);

}  // namespace oclsp::host
