#pragma once

#include <vector>

#include "lsp/workspace/host_files.hpp"
#include "lsp/workspace/settings/configuration.hpp"

namespace oclsp {

/// How one of the host's strings is built: as its code says, under the settings and recordings, which are
/// stronger.
std::vector<ProgramPtr> programsOfString(Configuration& configuration, const HostFile& host,
                                         const SourceId& region);

}  // namespace oclsp
