#pragma once

#include <map>
#include <string>
#include <vector>

namespace oclsp {

struct ForegroundEnd {
  /// As a shell gives it: 128 plus the number after a signal, and 126 or 127 if it did not start.
  int status = 0;
  /// Why it did not start, or empty.
  std::string startProblem;
  /// Such as "SIGSEGV", if the status tells of a crash. A shell passes its command's on in the same way.
  std::string crash;
};

/// Runs a command on this process's terminal and streams, with `variables` added to its environment, and
/// waits for it. Signals that would end this process go to the command instead. Throws std::system_error.
ForegroundEnd runInForeground(const std::vector<std::string>& command,
                              const std::map<std::string, std::string>& variables);

}  // namespace oclsp
