#include "lsp/check/batch/inputs.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "base/os/files.hpp"
#include "base/os/process.hpp"
#include "lsp/check/builder.hpp"
#include "lsp/check/coverage/host_string_gaps.hpp"
#include "lsp/check/coverage/kernel_macro.hpp"
#include "lsp/check/launches/launch_warnings.hpp"
#include "lsp/syntax/file_types.hpp"
#include "lsp/workspace/file_role.hpp"
#include "lsp/workspace/settings/settings.hpp"

namespace oclsp {
namespace {

/// The working directory is the workspace of what lies below it, unless it is plainly no project.
bool isProjectFolder(const Path& folder) {
  const Path home = homeFolder();
  return folder != folder.parent() && (home.empty() || folder != home.canonical());
}

/// As the user spelled it, with the links that the shell followed to the working directory.
Path absoluteSpelling(const Path& path) {
  const Path shellFolder(environmentVariable("PWD").value_or(""));
  const bool usable = shellFolder.isAbsolute() && shellFolder.canonical() == workingDirectory();
  return (usable ? shellFolder : workingDirectory()) / path.str();
}

std::vector<Path> rootsFor(Project& project, const std::vector<Path>& paths) {
  const Path current = workingDirectory();
  std::set<Path> roots;
  for (const Path& spelled : paths) {
    const Path path = spelled.canonical();
    const bool namesFolder = isFolder(path);
    const bool inWorkspace = path.isWithin(current) && isProjectFolder(current);
    if (inWorkspace) roots.insert(current);
    if (namesFolder || !inWorkspace) roots.emplace(namesFolder ? path : path.parent());
    const Path inside = namesFolder ? spelled / "any.cl" : spelled;
    project.configuration().noteSpelling(inside);
    for (const Path& settings : project.configuration().filesFor(inside.canonical())) {
      const std::string_view name = settings.fileName();
      if (name == projectFileName || name == recordingFileName) roots.emplace(settings.parent());
    }
  }
  return {roots.begin(), roots.end()};
}

class Gatherer {
 public:
  Gatherer(EventLoop& loop, Project& project, BuildInference& inference, std::string variant)
      : loop_(loop), project_(project), inference_(inference), variant_(std::move(variant)) {}

  Task<bool> addFolder(Path folder, Path spelled) {
    const bool usable = addProblems(folder / "any.cl");
    Configuration& configuration = project_.configuration();
    const Path spelledFolder = absoluteSpelling(spelled);
    auto walk = filesBelow(loop_, folder);
    const std::vector<Path> found = co_await walk;
    Yield yield(loop_);
    for (const Path& path : found) {
      co_await yield;
      if (hasOpenClExtension(path.fileName()))
        configuration.noteSpelling(spelledFolder / path.displayFrom(folder));
    }
    std::set<Path> files;
    for (const Path& path : found) {
      co_await yield;
      // The settings may name kernels with any extension.
      if ((hasOpenClExtension(path.fileName()) || !configuration.programsOf(path).empty() ||
           isKernelInCFile(path)) &&
          !configuration.excludes(path))
        files.insert(path.canonical());
    }
    auto survey = project_.hosts().below(folder);
    const std::vector<SourceId> hosts = co_await survey;
    bool hasLaunches = false;
    for (const SourceId& host : hosts) {
      if (configuration.excludes(host)) continue;
      auto adding = addLaunches(host.file(), files.contains(host.file()));
      hasLaunches = co_await adding || hasLaunches;
      if (project_.hosts().hasStrings(host)) files.insert(host.file());
    }
    auto inferring = inference_.settle({files.begin(), files.end()}, UserCount::One);
    co_await inferring;
    for (const Path& path : files) {
      co_await yield;
      if (!hasUsableSettings(path)) continue;
      std::vector<ProgramPtr> programs = project_.programsFor(path);
      if (programs.empty() && !hasOpenClExtension(path.fileName()))
        programs.push_back(configuration.programAlone(path));
      add(path, std::move(programs));
    }
    bool hasPieces = false;
    for (const Path& path : found) {
      co_await yield;
      if (marksKernelsWithMacro(path) && !files.contains(path.canonical()) && !configuration.excludes(path) &&
          project_.programsFor(path.canonical()).empty())
        hasPieces = leaveOutIfPiece(path.canonical()) || hasPieces;
    }
    if (usable && files.empty() && !hasLaunches && !hasPieces)
      inputs.errors.push_back(fmt::format(
          "'{}' holds no OpenCL file to check (.cl, .clh, .ocl, .opencl or .clcpp)", spelled.str()));
    co_return usable;
  }

  /// Returns whether the file has a place in the report even if it gets no program.
  Task<bool> addLaunches(Path path, bool isProgram) {
    auto reading = project_.hosts().read(path);
    const HostFilePtr host = co_await reading;
    if (!host) co_return false;
    auto checking = checkLaunches(&project_, host);
    const LaunchVerdict verdict = co_await checking;
    for (const Diagnostic& warning : verdict.warnings) addProblem(warning);
    const std::string& problem = host->facts().problem;
    if (isProgram || (problem.empty() && !verdict.checkedAny)) co_return false;
    inputs.leftOut.push_back({path, problem.empty() ? FileState::Checked : FileState::NotChecked, problem});
    co_return true;
  }

  Task<bool> addNamedFile(Path path, Path spelled) {
    bool hasLaunches = false;
    if (project_.load(path).file && !project_.configuration().excludes(path)) {
      auto adding = addLaunches(path, false);
      hasLaunches = co_await adding;
      auto inferring = inference_.settle(std::vector<SourceId>(1, path), UserCount::All);
      co_await inferring;
    }
    addFile(path, spelled, hasLaunches);
    co_return true;
  }

  void addFile(const Path& path, const Path& spelled, bool hasLaunches) {
    const auto loaded = project_.load(path);
    if (!loaded.file) {
      inputs.errors.push_back(
          fmt::format("cannot read '{}': {}", spelled.str(),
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
      inputs.skipped.push_back(fmt::format("'{}' was not checked: the settings exclude it", spelled.str()));
      return leaveOut(path, "the settings exclude it");
    }
    const bool isNew = inputs.named.insert(path).second;
    std::vector<ProgramPtr> programs = project_.allProgramsFor(path);
    if (programs.empty() && leaveOutIfPiece(path)) return;
    if (programs.empty() && isMeantAsKernel(*loaded.file))
      programs.push_back(project_.configuration().programAlone(path));
    if (programs.empty() && isNew && !hasLaunches) {
      const std::string reason =
          "it is no kernel file, and no kernel includes it. Name the kernel files or their folder instead, "
          R"(or list this one under "programs" in oclsp.json)";
      leaveOut(path, reason);
      inputs.problems.push_back({.kind = DiagnosticKind::NotChecked,
                                 .severity = Severity::Warning,
                                 .location = topOf(path, loaded.file->text()),
                                 .message = "not checked: " + reason,
                                 .code = notCheckedCode,
                                 .placed = false});
    }
    add(path, programs);
  }

  CheckInputs inputs;

 private:
  void leaveOut(const Path& path, std::string reason) {
    inputs.leftOut.push_back({path, FileState::NotChecked, std::move(reason)});
  }

  /// A C file that cannot be built without the text that its host puts in front. Returns whether it is one.
  bool leaveOutIfPiece(const Path& path) {
    const std::optional<KernelMacroGap> gap = kernelMacroGapIn(path, project_);
    if (!gap) return false;
    leaveOut(path, gap->reason);
    addProblem(gap->warning);
    return true;
  }

  bool hasUsableSettings(const Path& path) {
    const bool usable = addProblems(path);
    if (!usable) leaveOut(path, "its settings have an error");
    return usable;
  }

  /// Returns whether the settings of `source` can be used.
  bool addProblems(const SourceId& source) {
    const std::vector<Diagnostic> problems = project_.configuration().problemsFor(source);
    for (const Diagnostic& problem : problems) addProblem(problem);
    return !hasErrors(problems);
  }

  void addProblem(const Diagnostic& problem) {
    if (said_.emplace(problem.location.source, problem.location.span, problem.message).second)
      inputs.problems.push_back(problem);
  }

  void describeString(const ProgramPtr& program) {
    const Unit& unit = program->units.front();
    const SourcePtr region =
        unit.source.isRegion() ? project_.load(unit.source, unit.replacements).file : nullptr;
    if (!region) return;
    const HostString& string = *region->hostString();
    StringReport& report = inputs.strings[program];
    report = {region->locate({}), assumedMacrosOf(string, unit)};
    if (string.builtAt) report.evidence.span = *string.builtAt;
    std::set<std::string_view> seen;
    for (const StringPiece& piece : string.pieces) {
      if (piece.kind == PieceKind::Assumed && seen.insert(piece.label).second)
        report.assumed.push_back(piece.label);
    }
  }

  void add(const Path& path, std::vector<ProgramPtr> programs) {
    keepVariant(programs, variant_);
    if (!programs.empty()) inputs.files.insert(path);
    for (const ProgramPtr& program : programs) {
      std::vector<ProgramPtr>& known = byFirstUnit_[program->units.front().source];
      if (std::ranges::any_of(known, [&](const ProgramPtr& other) { return *other == *program; })) continue;
      known.push_back(program);
      describeString(program);
      // The user of a fragment may be under other settings.
      if (addProblems(program->units.front().source)) inputs.programs.push_back(program);
    }
  }

  EventLoop& loop_;
  Project& project_;
  BuildInference& inference_;
  std::string variant_;
  std::map<SourceId, std::vector<ProgramPtr>> byFirstUnit_;
  std::set<std::tuple<SourceId, Span, std::string>> said_;
};

}  // namespace

void indexAround(EventLoop& loop, Project& project, const std::vector<Path>& paths) {
  project.setRoots(rootsFor(project, paths));
  project.whenIndexed([&] { loop.stop(); });
  loop.run();
}

void keepVariant(std::vector<ProgramPtr>& programs, const std::string& variant) {
  if (!variant.empty() && std::ranges::count(programs, variant, &Program::variant) > 0)
    std::erase_if(programs, [&](const ProgramPtr& program) { return program->variant != variant; });
}

Task<CheckInputs> gatherPaths(EventLoop* loop, Project* project, BuildInference* inference,
                              std::vector<Path> paths, std::string variant) {
  co_await project->awaitIndex();
  Gatherer gatherer(*loop, *project, *inference, std::move(variant));
  gatherer.inputs.skipped = project->indexWarnings();
  // Files that are named one by one are inferred side by side too.
  for (const Path& path : paths) {
    project->configuration().noteSpelling(absoluteSpelling(path));
    if (hasOpenClExtension(path.fileName())) inference->isSettled(path.canonical(), Urgency::Background);
  }
  for (const Path& path : paths) {
    const Path canonical = path.canonical();
    if (isFolder(canonical)) {
      co_await gatherer.addFolder(canonical, path);
    } else {
      co_await gatherer.addNamedFile(canonical, path);
    }
  }
  co_return std::move(gatherer.inputs);
}

CheckInputs gatherInputs(EventLoop& loop, Project& project, Compiler& compiler,
                         const std::vector<Path>& paths, unsigned jobs,
                         const std::function<void(size_t done, size_t total)>& progress) {
  std::vector<Path> existing;
  for (const Path& path : paths) {
    Path spelled = absoluteSpelling(path);
    const FileKind kind = stampOf(spelled.canonical()).kind;
    if (kind == FileKind::Regular || kind == FileKind::Folder) existing.push_back(std::move(spelled));
  }
  project.setRoots(rootsFor(project, existing));

  compiler.configure(project.configuration().compilerSettings());
  BuildInference inference(loop, project, compiler, jobs);
  inference.onLearned = [&, done = size_t{0}](bool) mutable {
    ++done, progress(done, done + inference.filesLeft());
  };
  return waitFor(loop, gatherPaths(&loop, &project, &inference, paths, ""));
}

}  // namespace oclsp
