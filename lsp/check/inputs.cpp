#include "lsp/check/inputs.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <map>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "base/files.hpp"
#include "base/paths.hpp"
#include "lsp/check/verdict.hpp"
#include "lsp/project/file_role.hpp"
#include "lsp/project/files_below.hpp"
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

/// Awaiting it lets the loop do what else is waiting, if the task has held it for long enough.
class TimeSlice {
 public:
  explicit TimeSlice(EventLoop& loop) : timer_(loop) {}

  bool await_ready() const { return std::chrono::steady_clock::now() < end_; }
  void await_suspend(std::coroutine_handle<> task) {
    timer_.start(Milliseconds(0), [this, task] {
      end_ = std::chrono::steady_clock::now() + Milliseconds(5);
      task.resume();
    });
  }
  void await_resume() const {}

 private:
  Timer timer_;
  std::chrono::steady_clock::time_point end_;
};

class Gatherer {
 public:
  Gatherer(EventLoop& loop, Project& project, std::string variant)
      : loop_(loop), project_(project), variant_(std::move(variant)) {}

  Task<bool> addFolder(std::string folder, std::string spelled) {
    const bool usable = addProblems(joinPath(folder, "any.cl"));
    Configuration& configuration = project_.configuration();
    const std::string spelledFolder = absoluteSpelling(spelled);
    auto walk = filesBelow(loop_, folder);
    const std::vector<std::string> found = co_await walk;
    TimeSlice slice(loop_);
    for (const std::string& path : found) {
      co_await slice;
      if (hasOpenClExtension(path))
        configuration.noteSpelling(joinPath(spelledFolder, displayPath(path, folder)));
    }
    std::set<std::string> files;
    for (const std::string& path : found) {
      co_await slice;
      // The settings may name kernels with any extension.
      if ((hasOpenClExtension(path) || !configuration.programsOf(path).empty() || isKernelInCFile(path)) &&
          !configuration.excludes(path))
        files.insert(canonicalPath(path));
    }
    for (const std::string& path : files) {
      co_await slice;
      if (!hasUsableSettings(path)) continue;
      std::vector<ProgramPtr> programs = project_.programsFor(path);
      if (programs.empty() && !hasOpenClExtension(path)) programs.push_back(configuration.programAlone(path));
      add(path, std::move(programs));
    }
    if (usable && files.empty())
      inputs.errors.push_back(
          fmt::format("'{}' holds no OpenCL file to check (.cl, .clh, .ocl, .opencl or .clcpp)", spelled));
    co_return usable;
  }

  void addFile(const std::string& path, const std::string& spelled) {
    const SourceProvider::Loaded loaded = project_.load(path);
    if (!loaded.file) {
      inputs.errors.push_back(
          fmt::format("cannot read '{}': {}", spelled,
                      loaded.problem.empty() ? "no such file or folder" : loaded.problem));
      return leaveOut(path, inputs.errors.back());
    }
    project_.configuration().noteSpelling(absoluteSpelling(spelled));
    if (isSettingsFile(path)) {
      addProblems(path);
      return;
    }
    if (!hasUsableSettings(path)) return;
    if (project_.configuration().excludes(path)) {
      inputs.skipped.push_back(fmt::format("'{}' was not checked: the settings exclude it", spelled));
      return leaveOut(path, "the settings exclude it");
    }
    const bool isNew = inputs.named.insert(path).second;
    std::vector<ProgramPtr> programs = project_.allProgramsFor(path);
    if (programs.empty() && isMeantAsKernel(*loaded.file))
      programs.push_back(project_.configuration().programAlone(path));
    if (programs.empty() && isNew) {
      const std::string reason =
          "it is no kernel file, and no kernel includes it. Name the kernel files or their folder instead, "
          "or "
          R"(list this one under "programs" in oclsp.json)";
      leaveOut(path, reason);
      inputs.problems.push_back({.kind = DiagnosticKind::NotChecked,
                                 .severity = Severity::Warning,
                                 .location = topOf(path, loaded.file->text()),
                                 .message = "not checked: " + reason,
                                 .code = "not-checked",
                                 .placed = false});
    }
    add(path, programs);
  }

  CheckInputs inputs;

 private:
  void leaveOut(const std::string& path, std::string reason) {
    inputs.leftOut.push_back({path, FileReport::State::NotChecked, std::move(reason)});
  }

  bool hasUsableSettings(const std::string& path) {
    const bool usable = addProblems(path);
    if (!usable) leaveOut(path, "its settings have an error");
    return usable;
  }

  /// Returns whether the settings of `path` can be used.
  bool addProblems(const std::string& path) {
    const std::vector<Diagnostic> problems = project_.configuration().problemsFor(path);
    for (const Diagnostic& problem : problems) {
      if (said_.emplace(problem.location.path, problem.location.span, problem.message).second)
        inputs.problems.push_back(problem);
    }
    return !hasErrors(problems);
  }

  void add(const std::string& path, std::vector<ProgramPtr> programs) {
    keepVariant(programs, variant_);
    if (!programs.empty()) inputs.files.insert(path);
    for (const ProgramPtr& program : programs) {
      std::vector<ProgramPtr>& known = byFirstUnit_[program->units.front().path];
      if (std::ranges::any_of(known, [&](const ProgramPtr& other) { return *other == *program; })) continue;
      known.push_back(program);
      // The user of a fragment may be under other settings.
      if (addProblems(program->units.front().path)) inputs.programs.push_back(program);
    }
  }

  EventLoop& loop_;
  Project& project_;
  std::string variant_;
  std::map<std::string, std::vector<ProgramPtr>> byFirstUnit_;
  std::set<std::tuple<std::string, Span, std::string>> said_;
};

}  // namespace

void indexAround(EventLoop& loop, Project& project, const std::vector<std::string>& paths) {
  project.setRoots(rootsFor(project, paths));
  project.whenIndexed([&] { loop.stop(); });
  loop.run();
}

void keepVariant(std::vector<ProgramPtr>& programs, const std::string& variant) {
  if (!variant.empty() && std::ranges::count(programs, variant, &Program::variant) > 0)
    std::erase_if(programs, [&](const ProgramPtr& program) { return program->variant != variant; });
}

Task<CheckInputs> gatherPaths(EventLoop* loop, Project* project, std::vector<std::string> paths,
                              std::string variant) {
  Callback<bool> indexed([project](std::function<void(bool)> done) {
    project->whenIndexed([done] { done(true); });
    return Ticket();
  });
  co_await indexed;
  Gatherer gatherer(*loop, *project, std::move(variant));
  gatherer.inputs.skipped = project->indexWarnings();
  for (const std::string& path : paths) {
    const std::string canonical = canonicalPath(path);
    if (stampOf(canonical).kind == FileKind::Folder) {
      co_await gatherer.addFolder(canonical, path);
    } else {
      gatherer.addFile(canonical, path);
    }
  }
  co_return std::move(gatherer.inputs);
}

CheckInputs gatherInputs(EventLoop& loop, Project& project, const std::vector<std::string>& paths) {
  std::vector<std::string> existing;
  for (const std::string& path : paths) {
    std::string spelled = absoluteSpelling(path);
    const FileKind kind = stampOf(canonicalPath(spelled)).kind;
    if (kind == FileKind::Regular || kind == FileKind::Folder) existing.push_back(std::move(spelled));
  }
  project.setRoots(rootsFor(project, existing));

  CheckInputs inputs;
  const Ticket gathering = gatherPaths(&loop, &project, paths, "").start(loop, [&](CheckInputs gathered) {
    inputs = std::move(gathered);
    loop.stop();
  });
  loop.run();
  return inputs;
}

}  // namespace oclsp
