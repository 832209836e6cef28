// Finds the statuses that a host has printed, and a log that it has printed without ever getting it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "driver/log/status_table.hpp"

namespace oclsp {

/// From "-54", "54", "CL_INVALID_WORK_GROUP_SIZE", or that name without its "CL_". Null if it is none.
const StatusEntry* statusSpelled(std::string_view word);

struct PrintedStatus {
  int number = 0;
  /// The OpenCL function that the same line names, or empty.
  std::string call;
};

/// Those of failures, in order, and each once. A number counts only after a word such as "status", or in a
/// line that speaks of a failure, names an OpenCL call or has nothing else.
std::vector<PrintedStatus> statusesIn(std::string_view output);

/// Whether a line has bytes that are no text, as memory has that nothing has filled.
bool isGarbled(std::string_view output);

}  // namespace oclsp
