// Checks many programs once, for the command line.
#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "lsp/check/builder.hpp"
#include "lsp/report/report.hpp"

namespace oclsp {

struct BatchOptions {
  bool link = true;
  bool resources = false;
  unsigned jobs = 1;
  /// Called before the first build and after each program.
  std::function<void(size_t done, size_t total)> progress;
  /// Each of these gets a warning if `#if` keeps it out of every program, on every device.
  std::set<std::string> wantedFiles;
};

struct BatchResult {
  /// Merged and sorted.
  Report report;
  /// What belongs to no file, such as a selector that matches nothing.
  std::set<std::string> notices;
  std::vector<DevicePtr> devices;
};

/// Builds each program on each of its devices. It runs the loop until all are done.
BatchResult checkPrograms(EventLoop& loop, Project& project, const std::vector<ProgramPtr>& programs,
                          const BatchOptions& options);

}  // namespace oclsp
