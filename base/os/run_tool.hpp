#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/event_loop.hpp"
#include "base/os/child_process.hpp"

namespace oclsp {

struct ToolRun {
  /// It counts as killed if it has run out of time.
  ProcessEnd end{ExitKind::Killed};
  bool timedOut = false;
  std::string output;
};

/// Runs a program with `input` on its standard input, and blocks until it ends. So it is for commands and
/// helper processes, never for the server.
ToolRun runTool(const std::vector<std::string>& command, std::string input = {},
                std::optional<Milliseconds> limit = std::nullopt);

}  // namespace oclsp
