// From the paths on a command line to the programs that check them.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "lsp/project/project.hpp"

namespace oclsp {

struct CheckInputs {
  /// Each once, however many of the files it covers.
  std::vector<ProgramPtr> programs;
  /// The files that they were chosen for.
  std::set<std::string> files;
  /// About the settings. A file whose settings have an error gets no program.
  std::vector<Diagnostic> problems;
  /// Paths that cannot be checked, as whole messages.
  std::vector<std::string> errors;
  /// What was left alone, and why: named files, and those past the limit of the index.
  std::vector<std::string> skipped;
};

/// Sets the project's roots for these absolute paths, and runs the loop until they are indexed.
void indexAround(EventLoop& loop, Project& project, const std::vector<std::string>& paths);

/// Indexes the project first.
CheckInputs gatherInputs(EventLoop& loop, Project& project, const std::vector<std::string>& paths);

}  // namespace oclsp
