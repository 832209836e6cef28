#pragma once

#include "lsp/host/host_facts.hpp"

namespace oclsp::host {

/// Parses host code and follows its strings. It needs a deep stack.
HostFacts readHost(HostLanguage language, std::string_view text);
/// The same for what it says about kernel files. A file that is beyond the limits has no clues.
BuildClues readClues(HostLanguage language, std::string_view text, const OptionMakers& makers);

}  // namespace oclsp::host
