// From the paths on a command line, or the folders of a workspace, to the programs that check them.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/task.hpp"
#include "lsp/check/batch/report.hpp"
#include "lsp/check/inference/build_inference.hpp"
#include "lsp/workspace/project.hpp"

namespace oclsp {

struct CheckInputs {
  /// Each once, however many of the files it covers.
  std::vector<ProgramPtr> programs;
  /// The files that they were chosen for.
  std::set<SourceId> files;
  /// Those that were asked for by name, but for the excluded ones.
  std::set<SourceId> named;
  std::map<ProgramPtr, StringReport> strings;
  /// Those that got no program, each with the reason. A host file among them may have had its launches
  /// checked.
  std::vector<FileReport> leftOut;
  /// About the settings, about launches, and about named files that are no kernels. A file whose settings
  /// have an error gets no program.
  std::vector<Diagnostic> problems;
  /// Paths that cannot be checked, as whole messages.
  std::vector<std::string> errors;
  /// What was left alone, and why: excluded files, and those past the limit of the index.
  std::vector<std::string> skipped;
};

/// Sets the project's roots for these absolute paths, and runs the loop until they are indexed.
void indexAround(EventLoop& loop, Project& project, const std::vector<Path>& paths);

/// Leaves only the programs of this variant, if there are any. An empty name leaves all.
void keepVariant(std::vector<ProgramPtr>& programs, const std::string& variant);

/// Waits for the index of the project's roots, and lets the loop do other work meanwhile.
Task<CheckInputs> gatherPaths(EventLoop* loop, Project* project, BuildInference* inference,
                              std::vector<Path> paths, std::string variant);

/// Sets the project's roots for the paths, configures the compiler from the settings, and runs the loop until
/// they are gathered. `progress` counts the files whose builds have been inferred.
CheckInputs gatherInputs(EventLoop& loop, Project& project, Compiler& compiler,
                         const std::vector<Path>& paths, unsigned jobs,
                         const std::function<void(size_t done, size_t total)>& progress);

}  // namespace oclsp
