// Finds the build log in all that a host program printed.
#pragma once

#include <string_view>

#include "driver/log/log_entry.hpp"

namespace oclsp {

/// As `readLog`, but the host's own lines give no entries. There is no status to go by, so `reportsFailure`
/// weighs the words of failure against those of success, and `unknown` means that nothing settles it.
ParsedLog readHostOutput(std::string_view output);

}  // namespace oclsp
