// Places the log of a build that a host program made, and not oclsp.
#pragma once

#include "lsp/diagnostics/locator.hpp"

namespace oclsp {

/// The host's files have their own names, perhaps under the folders of another machine, and its source may
/// have more lines than `unit` has. The unit must outlive the result.
Locator hostLocator(const PreparedUnit& unit);

}  // namespace oclsp
