#include "lsp/live/workspace_check.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/files.hpp"
#include "base/paths.hpp"
#include "lsp/project/file_role.hpp"

namespace oclsp {
namespace {

/// The files that are open have checks of their own, so the rest can wait for a longer pause in typing.
constexpr Milliseconds delayAfterEdit{1000};
/// Files that are written together, as by a checkout, share one run.
constexpr Milliseconds delayAfterWrite{100};
/// Merging takes all results, so it is not done for each program.
constexpr Milliseconds resultsInterval{500};

bool mayBeProgram(Project& project, const std::string& path) {
  if (hasOpenClExtension(path) || !project.configuration().programsOf(path).empty()) return true;
  const SourcePtr file = extensionOf(path) == ".c" ? project.load(path).file : nullptr;
  return file && standsAlone(*file, "c");
}

bool looksTheSame(const Diagnostic& left, const Diagnostic& right) {
  const auto sameNote = [](const Note& a, const Note& b) {
    return a.location == b.location && a.message == b.message;
  };
  return left.location == right.location && left.severity == right.severity &&
         left.message == right.message && left.scope == right.scope &&
         std::ranges::equal(left.notes, right.notes, sameNote) &&
         sameText(left.location.text, right.location.text);
}

}  // namespace

WorkspaceCheck::WorkspaceCheck(EventLoop& loop, Project& project, Devices& devices,
                               std::function<void(const std::set<std::string>&)> changed)
    : loop_(loop),
      project_(project),
      devices_(devices),
      changed_(std::move(changed)),
      nextRun_(loop),
      nextResults_(loop) {}

void WorkspaceCheck::start(WorkspaceDone done) {
  if (!batch_) batch_.emplace(loop_, project_, devices_);
  batch_->outdateAll();
  // Not every client watches files.
  project_.rescan();
  devices_.forgetTimeouts();
  waiting_.push_back(std::move(done));
  answerPostponed_ = false;
  gathering_.reset();
  progress_.reset();
  runAfter(Milliseconds(0));
}

void WorkspaceCheck::cancel() {
  if (!progress_) return;
  nextRun_.cancel();
  gathering_.reset();
  batch_->cancel();
  devices_.setJobs(1);
  progress_.reset();
  takeResults();
  answer(std::nullopt);
}

void WorkspaceCheck::clear() {
  cancel();
  comparing_.reset();
  batch_.reset();
  inputs_ = {};
  outdated_.clear();
  std::set<std::string> files;
  for (const auto& [path, diagnostics] : std::exchange(found_, {})) files.insert(path);
  changed_(files);
}

void WorkspaceCheck::opened(const std::string& path) {
  open_.insert(path);
  edited(path);
  recheck(path);
}

void WorkspaceCheck::edited(const std::string& path) {
  if (batch_ && noteChange(path, false) && outdatesClosedFile()) runAfter(delayAfterEdit);
}

void WorkspaceCheck::closed(const std::string& path) {
  open_.erase(path);
  if (!batch_) return;
  noteChange(path, false);
  recheck(path);
  if (batch_->hasWork() && outdatesClosedFile()) runAfter(delayAfterWrite);
  // An editor may drop the diagnostics of a file that it closes.
  if (found_.contains(path)) changed_({path});
}

void WorkspaceCheck::saved(const std::string& path) {
  if (!batch_) return;
  if (batch_->outdateUnavailable(path)) {
    hideOutdated();
    runAfter(delayAfterWrite);
  }
  // Not every client watches files, and any error may have been mended on disk.
  batch_->suspect([](const ProgramResult& result) { return hasErrors(result.diagnostics); });
  written(path);
  recheck(path);
}

void WorkspaceCheck::written(const std::string& path) {
  if (!batch_) return;
  const FileKind kind = stampOf(path).kind;
  const bool mayBeNewProgram =
      kind == FileKind::Regular && !inputs_.files.contains(path) && mayBeProgram(project_, path);
  // A mistake in the settings may be about any file, such as one to prepend that is missing.
  const bool mayChangePrograms =
      mayBeNewProgram || kind == FileKind::Folder || isSettingsFile(path) || hasErrors(inputs_.problems);
  // A program that waits for its turn has no result to outdate, but it may be gone.
  const auto isAffected = [&](const std::string& file) { return isWithin(file, path); };
  const bool mayBeWaiting = progress_ && std::ranges::any_of(inputs_.files, isAffected);
  if (noteChange(path, true) || mayChangePrograms || mayBeWaiting) runAfter(delayAfterWrite);
  // What a folder or a link holds is not reported. Of one that was deleted, only the name is left.
  if (kind == FileKind::Folder || (kind == FileKind::Missing && extensionOf(path).empty())) {
    recheckAll();
  } else if (kind == FileKind::Missing) {
    recheck(path);
  }
}

void WorkspaceCheck::recheck(const std::string& path) {
  if (!batch_) return;
  batch_->suspect([&](const ProgramResult& result) {
    return result.files.contains(path) || result.mayDependOn(path) ||
           result.soughtFolders.contains(fileNameOf(path));
  });
  startComparing();
}

void WorkspaceCheck::reconfigured() {
  if (!batch_) return;
  runAfter(Milliseconds(0));
  recheckAll();
}

void WorkspaceCheck::pickVariant(std::string variant) {
  variant_ = std::move(variant);
  reconfigured();
}

void WorkspaceCheck::driversRestarted() {
  if (batch_) batch_->outdateAll();
  reconfigured();
}

void WorkspaceCheck::setSettingsAwaited(bool awaited) {
  if (std::exchange(settingsAwaited_, awaited) && !awaited && progress_) reconfigured();
}

std::vector<Diagnostic> WorkspaceCheck::addTo(const std::string& path, std::vector<Diagnostic> live) const {
  const auto entry = found_.find(path);
  if (entry == found_.end()) return live;
  const std::vector<Diagnostic>& found = entry->second;
  // An outdated result stands until it is replaced, unless there is a newer verdict or the text is another.
  if (outdated_.contains(path) &&
      (open_.contains(path) || !sameText(found.front().location.text, project_.textOf(path)))) {
    std::vector<Diagnostic> current = batch_->currentDiagnosticsIn(path);
    if (current.empty()) return live;
    std::ranges::move(live, std::back_inserter(current));
    return coverage_.merge(std::move(current));
  }
  if (live.empty()) return found;
  live.insert(live.begin(), found.begin(), found.end());
  return coverage_.merge(std::move(live));
}

/// Returns whether the change outdates a result.
bool WorkspaceCheck::noteChange(const std::string& path, bool onDisk) {
  if (!batch_->outdate(path, onDisk)) return false;
  hideOutdated();
  return true;
}

void WorkspaceCheck::hideOutdated() {
  std::set<std::string> hidden;
  for (const auto& [file, count] : batch_->outdatedFiles()) {
    if (std::exchange(outdated_[file], count) != count && open_.contains(file) && found_.contains(file))
      hidden.insert(file);
  }
  if (!hidden.empty()) changed_(hidden);
}

/// If not, the checks of the open files say all that there is to say, and a run can wait for a save.
bool WorkspaceCheck::outdatesClosedFile() const {
  return std::ranges::any_of(outdated_, [this](const auto& file) { return !open_.contains(file.first); });
}

void WorkspaceCheck::recheckAll() {
  batch_->suspect([](const ProgramResult&) { return true; });
  startComparing();
}

void WorkspaceCheck::startComparing() {
  if (comparing_ || !batch_->hasSuspects()) return;
  const auto done = [this](bool) {
    comparing_.reset();
    startComparing();
    changed_({});
  };
  comparing_ = compareSuspects().start(loop_, done, [](const std::string&) { return false; });
  changed_({});
}

/// Takes one program in each turn of the loop.
Task<bool> WorkspaceCheck::compareSuspects() {
  while (batch_->hasSuspects()) {
    Callback<bool> indexed([this](std::function<void(bool)> done) {
      project_.whenIndexed([done] { done(true); });
      return Ticket();
    });
    co_await indexed;
    if (!batch_->compareNext()) continue;
    hideOutdated();
    runAfter(delayAfterWrite);
  }
  co_return true;
}

void WorkspaceCheck::runAfter(Milliseconds delay) {
  if (gathering_) {
    changedWhileGathering_ = true;
  } else if (!nextRun_.pending() || awaitsPause_) {
    awaitsPause_ = delay == delayAfterEdit;
    nextRun_.start(delay, [this] { run(); });
  }
  if (progress_) return;
  progress_.emplace();
  changed_({});
}

void WorkspaceCheck::run() {
  if (settingsAwaited_) return;
  changedWhileGathering_ = false;
  gathering_ = gatherPaths(&loop_, &project_, project_.roots(), variant_)
                   .start(
                       loop_, [this](CheckInputs inputs) { build(std::move(inputs)); },
                       [](const std::string& message) {
                         return CheckInputs{.errors = {"internal error: " + message}};
                       });
}

void WorkspaceCheck::build(CheckInputs inputs) {
  gathering_.reset();
  if (changedWhileGathering_) runAfter(delayAfterWrite);
  inputs_ = std::move(inputs);
  const auto advance = [this](size_t done, size_t total) {
    progress_ = {done, total};
    if (!nextResults_.pending()) nextResults_.start(resultsInterval, [this] { takeResults(); });
    startComparing();
    changed_({});
  };
  // Outside a run the open files have the devices to themselves, and one background build is enough.
  devices_.setJobs(defaultJobs());
  batch_->run(inputs_.programs, {.jobs = defaultJobs(), .progress = advance, .wantedFiles = inputs_.files},
              [this] { finish(); });
}

void WorkspaceCheck::finish() {
  devices_.setJobs(1);
  const BatchResult result = takeResults();
  if (settingsAwaited_) return;
  // A file may have changed while it was being built.
  if (!nextRun_.pending() && batch_->hasWork() && outdatesClosedFile()) runAfter(delayAfterWrite);
  if (!nextRun_.pending() && !gathering_) {
    progress_.reset();
    changed_({});
  } else if (!std::exchange(answerPostponed_, true)) {
    return;
  }
  if (waiting_.empty()) return;
  WorkspaceSummary summary = summarize(inputs_, result);
  std::set<std::string> folders = batch_->foldersRead();
  folders.insert(project_.roots().begin(), project_.roots().end());
  for (const auto& [path, diagnostics] : found_) folders.emplace(parentOf(path));
  summary.folders.assign(folders.begin(), folders.end());
  answer(summary);
}

BatchResult WorkspaceCheck::takeResults() {
  nextResults_.cancel();
  BatchResult result = batch_->result();
  auto before = std::exchange(found_, {});
  for (const Diagnostic& problem : inputs_.problems) {
    if (problem.placed) found_[problem.location.path].push_back(problem);
  }
  for (const Diagnostic& diagnostic : result.report.diagnostics) {
    if (!diagnostic.location.path.empty()) found_[diagnostic.location.path].push_back(diagnostic);
  }
  coverage_ = result.coverage;
  auto wasOutdated = std::exchange(outdated_, batch_->outdatedFiles());

  std::set<std::string> files;
  for (const auto& [path, diagnostics] : found_) {
    const auto old = before.extract(path);
    if (!old || !std::ranges::equal(old.mapped(), diagnostics, looksTheSame) ||
        wasOutdated[path] != (outdated_.contains(path) ? outdated_.at(path) : 0))
      files.insert(path);
  }
  for (const auto& [path, diagnostics] : before) files.insert(path);
  changed_(files);
  return result;
}

void WorkspaceCheck::answer(const std::optional<WorkspaceSummary>& summary) {
  for (const WorkspaceDone& done : std::exchange(waiting_, {})) done(summary);
}

}  // namespace oclsp
