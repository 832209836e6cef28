// Finds the build log in all that a host program printed.
#pragma once

#include <string_view>

#include "driver/log/log_entry.hpp"

namespace oclsp {

/// As `readLog`, but the host's own lines give no entries. The build's status is not known, so
/// `reportsFailure` is decided from what the output says, and `unknown` means that it does not say.
ParsedLog readHostOutput(std::string_view output);

}  // namespace oclsp
