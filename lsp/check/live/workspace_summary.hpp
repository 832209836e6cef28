// How far the check of the workspace has come, and how it ended.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/os/path.hpp"
#include "lsp/check/batch/inputs.hpp"
#include "lsp/check/batch/program_result.hpp"

namespace oclsp {

/// In programs, each counted once for each of its devices. The total is zero while they are looked for.
struct WorkspaceProgress {
  size_t done = 0;
  size_t total = 0;

  bool operator==(const WorkspaceProgress&) const = default;
};

struct WorkspaceSummary {
  /// False if something could not be checked.
  bool complete = true;
  size_t programs = 0;
  size_t errors = 0;
  size_t warnings = 0;
  /// All of the above in a sentence, followed by what belongs to no file, such as a missing device.
  std::string message;
  /// Where a client that does not watch all files should watch for changes.
  std::vector<Path> folders;
};

using WorkspaceDone = std::function<void(const std::optional<WorkspaceSummary>&)>;

WorkspaceSummary summarize(const CheckInputs& inputs, const BatchResult& result);

}  // namespace oclsp
