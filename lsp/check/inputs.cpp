#include "lsp/check/inputs.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <tuple>

#include <fmt/core.h>

#include "base/files.hpp"
#include "base/paths.hpp"
#include "lsp/check/verdict.hpp"
#include "lsp/project/file_role.hpp"
#include "lsp/settings/settings.hpp"

namespace oclsp {
namespace {

/// The working directory is the workspace of what lies below it, unless it is plainly no project.
bool isProjectFolder(const std::string& folder) {
  const char* home = std::getenv("HOME");
  return folder != "/" && (home == nullptr || folder != canonicalPath(home));
}

/// As the user spelled it, with the links that the shell followed to the working directory.
std::string absoluteSpelling(const std::string& path) {
  const char* shellFolder = std::getenv("PWD");
  const bool usable =
      shellFolder != nullptr && isAbsolute(shellFolder) && canonicalPath(shellFolder) == workingDirectory();
  return joinPath(usable ? shellFolder : workingDirectory(), path);
}

std::vector<std::string> rootsFor(Project& project, const std::vector<std::string>& paths) {
  const std::string current = workingDirectory();
  std::set<std::string> roots;
  for (const std::string& spelled : paths) {
    const std::string path = canonicalPath(spelled);
    const bool isFolder = stampOf(path).kind == FileKind::Folder;
    const bool inWorkspace = isWithin(path, current) && isProjectFolder(current);
    if (inWorkspace) roots.insert(current);
    if (isFolder || !inWorkspace) roots.emplace(isFolder ? path : parentOf(path));
    const std::string inside = isFolder ? joinPath(spelled, "any.cl") : spelled;
    project.configuration().noteSpelling(inside);
    for (const std::string& settings : project.configuration().filesFor(canonicalPath(inside))) {
      const std::string_view name = fileNameOf(settings);
      if (name == projectFileName || name == recordingFileName) roots.emplace(parentOf(settings));
    }
  }
  return {roots.begin(), roots.end()};
}

class Gatherer {
 public:
  explicit Gatherer(Project& project) : project_(project) {}

  void addFolder(const std::string& folder, const std::string& spelled) {
    const bool usable = addProblems(joinPath(folder, "any.cl"));
    Configuration& configuration = project_.configuration();
    std::set<std::string> files;
    const std::string spelledFolder = absoluteSpelling(spelled);
    std::vector<std::string> found;
    walkFiles(folder, true, [&](const std::string& path) {
      if (hasOpenClExtension(path))
        configuration.noteSpelling(joinPath(spelledFolder, displayPath(path, folder)));
      found.push_back(path);
      return true;
    });
    for (const std::string& path : found) {
      // The settings may name kernels with any extension.
      if ((hasOpenClExtension(path) || !configuration.programsOf(path).empty()) &&
          !configuration.excludes(path))
        files.insert(canonicalPath(path));
    }
    for (const std::string& path : files) {
      if (addProblems(path)) add(path, project_.programsFor(path));
    }
    if (usable && files.empty())
      inputs.errors.push_back(
          fmt::format("'{}' holds no OpenCL file to check (.cl, .clh, .ocl, .opencl or .clcpp)", spelled));
  }

  void addFile(const std::string& path, const std::string& spelled) {
    const SourceProvider::Loaded loaded = project_.load(path);
    if (!loaded.file) {
      inputs.errors.push_back(
          fmt::format("cannot read '{}': {}", spelled,
                      loaded.problem.empty() ? "no such file or folder" : loaded.problem));
      return;
    }
    project_.configuration().noteSpelling(absoluteSpelling(spelled));
    if (!addProblems(path) || isSettingsFile(path)) return;
    if (project_.configuration().excludes(path)) {
      inputs.skipped.push_back(fmt::format("'{}' was not checked: the settings exclude it", spelled));
      return;
    }
    std::vector<ProgramPtr> programs = project_.allProgramsFor(path);
    if (programs.empty() &&
        (!hasHostExtension(path) || standsAlone(*loaded.file, "c") || definesKernel(*loaded.file))) {
      programs.push_back(project_.configuration().programAlone(path));
    }
    if (programs.empty())
      inputs.skipped.push_back(
          fmt::format("'{}' was not checked: it is no kernel file, and no kernel includes it", spelled));
    add(path, programs);
  }

  CheckInputs inputs;

 private:
  /// Returns whether the settings of `path` can be used.
  bool addProblems(const std::string& path) {
    const std::vector<Diagnostic> problems = project_.configuration().problemsFor(path);
    for (const Diagnostic& problem : problems) {
      if (said_.emplace(problem.location.path, problem.location.span, problem.message).second)
        inputs.problems.push_back(problem);
    }
    return !hasErrors(problems);
  }

  void add(const std::string& path, const std::vector<ProgramPtr>& programs) {
    if (!programs.empty()) inputs.files.insert(path);
    for (const ProgramPtr& program : programs) {
      std::vector<ProgramPtr>& known = byFirstUnit_[program->units.front().path];
      if (std::ranges::any_of(known, [&](const ProgramPtr& other) { return *other == *program; })) continue;
      known.push_back(program);
      // The user of a fragment may be under other settings.
      if (addProblems(program->units.front().path)) inputs.programs.push_back(program);
    }
  }

  Project& project_;
  std::map<std::string, std::vector<ProgramPtr>> byFirstUnit_;
  std::set<std::tuple<std::string, Span, std::string>> said_;
};

}  // namespace

void indexAround(EventLoop& loop, Project& project, const std::vector<std::string>& paths) {
  project.setRoots(rootsFor(project, paths));
  project.whenIndexed([&] { loop.stop(); });
  loop.run();
}

CheckInputs gatherInputs(EventLoop& loop, Project& project, const std::vector<std::string>& paths) {
  std::vector<std::string> canonical;
  std::ranges::transform(paths, std::back_inserter(canonical), canonicalPath);
  std::vector<std::string> existing;
  for (const std::string& path : paths) {
    std::string spelled = absoluteSpelling(path);
    const FileKind kind = stampOf(canonicalPath(spelled)).kind;
    if (kind == FileKind::Regular || kind == FileKind::Folder) existing.push_back(std::move(spelled));
  }
  indexAround(loop, project, existing);

  Gatherer gatherer(project);
  gatherer.inputs.skipped = project.indexWarnings();
  for (size_t index = 0; index < paths.size(); ++index) {
    if (stampOf(canonical[index]).kind == FileKind::Folder) {
      gatherer.addFolder(canonical[index], paths[index]);
    } else {
      gatherer.addFile(canonical[index], paths[index]);
    }
  }
  return std::move(gatherer.inputs);
}

}  // namespace oclsp
