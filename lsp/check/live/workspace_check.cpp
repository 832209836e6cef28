#include "lsp/check/live/workspace_check.hpp"

#include <algorithm>
#include <utility>

#include "base/limits.hpp"
#include "base/os/files.hpp"
#include "base/os/path.hpp"
#include "lsp/syntax/file_types.hpp"
#include "lsp/workspace/host_text.hpp"

namespace oclsp {
namespace {

/// The files that are open have checks of their own, so the rest can wait for a longer pause in typing.
constexpr Milliseconds delayAfterEdit{1000};
/// Files that are written together, as by a checkout, share one run.
constexpr Milliseconds delayAfterWrite{100};
/// Merging takes all results, so it is not done for each program.
constexpr Milliseconds resultsInterval{500};

bool mayBeProgram(Project& project, const SourceId& source) {
  if (hasOpenClExtension(source.name()) || !project.configuration().programsOf(source).empty()) return true;
  if (hostLanguageOf(source.name()) == HostLanguage::None) return false;
  return project.hosts().find(source) || mayUseOpenCl(readHostText(source.file(), limits::sourceBytes).text);
}

}  // namespace

WorkspaceCheck::WorkspaceCheck(EventLoop& loop, Project& project, Compiler& compiler, Linter* linter,
                               BuildInference& inference, DiagnosticStore& store,
                               std::function<void()> changed)
    : loop_(loop),
      project_(project),
      compiler_(compiler),
      linter_(linter),
      inference_(inference),
      store_(store),
      changed_(std::move(changed)) {}

void WorkspaceCheck::start(WorkspaceDone done) {
  if (!batch_) batch_.emplace(loop_, project_, compiler_, linter_);
  batch_->outdateAll();
  // Not every client watches files.
  project_.rescan();
  compiler_.forgetTimeouts();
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
  inference_.cancelBackground();
  batch_->cancel();
  compiler_.setJobs(1);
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
  found_.clear();
  producer_.clear();
  store_.publishChanges();
  changed_();
}

void WorkspaceCheck::opened(const SourceId& source) {
  open_.insert(source);
  show(source);
  edited(source);
  recheck(source);
}

void WorkspaceCheck::edited(const SourceId& source) {
  if (batch_ && noteChange(source, false) && outdatesClosedFile()) runAfter(delayAfterEdit);
}

void WorkspaceCheck::closed(const SourceId& source) {
  open_.erase(source);
  if (!batch_) return;
  show(source);
  noteChange(source, false);
  recheck(source);
  if (batch_->hasWork() && outdatesClosedFile()) runAfter(delayAfterWrite);
  // An editor may drop the diagnostics of a file that it closes.
  if (found_.contains(source)) store_.markChanged(source);
}

void WorkspaceCheck::saved(const SourceId& source) {
  if (!batch_) return;
  if (batch_->outdateUnavailable(source)) {
    hideOutdated();
    runAfter(delayAfterWrite);
  }
  // Not every client watches files, and any error may have been mended on disk.
  batch_->suspect([](const ProgramResult& result) { return hasErrors(result.diagnostics); });
  written(source);
  recheck(source);
}

void WorkspaceCheck::written(const SourceId& source) {
  if (!batch_) return;
  const FileKind kind = stampOf(source.file()).kind;
  const bool mayBeNewProgram =
      kind == FileKind::Regular && !inputs_.files.contains(source) && mayBeProgram(project_, source);
  // A mistake in the settings may be about any file, such as one to prepend that is missing.
  const bool mayChangePrograms = mayBeNewProgram || kind == FileKind::Folder ||
                                 isSettingsFile(source.file()) || hasErrors(inputs_.problems) ||
                                 inference_.mayRestOn(source);
  // A program that waits for its turn has no result to outdate, but it may be gone.
  const auto isAffected = [&](const SourceId& file) { return file.file().isWithin(source.file()); };
  const bool mayBeWaiting = progress_ && std::ranges::any_of(inputs_.files, isAffected);
  if (noteChange(source, true) || mayChangePrograms || mayBeWaiting) runAfter(delayAfterWrite);
  // What a folder or a link holds is not reported. Of one that was deleted, only the name is left.
  if (kind == FileKind::Folder || (kind == FileKind::Missing && extensionOf(source.name()).empty())) {
    recheckAll();
  } else if (kind == FileKind::Missing) {
    recheck(source);
  }
}

void WorkspaceCheck::recheck(const SourceId& source) {
  if (!batch_) return;
  batch_->suspect([&](const ProgramResult& result) {
    return result.files.contains(source) || result.mayDependOn(source) ||
           result.soughtFolders.contains(source.name());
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

/// Returns whether the change outdates a result.
bool WorkspaceCheck::noteChange(const SourceId& source, bool onDisk) {
  if (!batch_->outdate(source, onDisk)) return false;
  hideOutdated();
  return true;
}

void WorkspaceCheck::hideOutdated() {
  for (const auto& [file, count] : batch_->outdatedFiles()) {
    if (std::exchange(outdated_[file], count) != count) show(file);
  }
  store_.publishChanges();
}

/// An outdated result stays until it is replaced, unless its file is gone, or is open and so gets a newer
/// verdict.
void WorkspaceCheck::show(const SourceId& source) {
  if (!found_.contains(source)) return;
  const bool isOpen = open_.contains(source);
  const bool superseded = outdated_.contains(source) && (isOpen || !project_.textOf(source));
  std::vector<Diagnostic> shown = superseded ? batch_->currentDiagnosticsIn(source) : found_.at(source);
  // The last one only counts those past the limit, which the check of an open file counts again.
  if (isOpen && !superseded && shown.size() == limits::diagnosticsPerFile) shown.pop_back();
  // An open host's launches have a check of their own, which follows the kernels as they are edited.
  if (isOpen)
    std::erase_if(shown, [](const Diagnostic& each) { return each.kind == DiagnosticKind::Launch; });
  const Coverage checkedOn = shown.empty() ? Coverage() : coverage_[source];
  producer_.replace(source, std::move(shown), checkedOn);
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
    changed_();
  };
  comparing_ = compareSuspects().start(loop_, done, [](const std::string&) { return false; });
  changed_();
}

/// Takes one program in each turn of the loop.
Task<bool> WorkspaceCheck::compareSuspects() {
  while (batch_->hasSuspects()) {
    co_await project_.awaitIndex();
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
  changed_();
}

void WorkspaceCheck::run() {
  if (settingsAwaited_) return;
  changedWhileGathering_ = false;
  // Outside a run the open files have the devices to themselves, and one background build is enough.
  compiler_.setJobs(defaultJobs());
  gathering_ = gatherPaths(&loop_, &project_, &inference_, project_.roots(), variant_)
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
    changed_();
  };
  batch_->run(inputs_.programs, {.jobs = defaultJobs(), .progress = advance, .wantedFiles = inputs_.files},
              [this] { finish(); });
}

void WorkspaceCheck::finish() {
  compiler_.setJobs(1);
  const BatchResult result = takeResults();
  if (settingsAwaited_) return;
  // A file may have changed while it was being built.
  if (!nextRun_.pending() && batch_->hasWork() && outdatesClosedFile()) runAfter(delayAfterWrite);
  if (!nextRun_.pending() && !gathering_) {
    progress_.reset();
    changed_();
  } else if (!std::exchange(answerPostponed_, true)) {
    return;
  }
  if (waiting_.empty()) return;
  WorkspaceSummary summary = summarize(inputs_, result);
  std::set<Path> folders = batch_->foldersRead();
  folders.insert(project_.roots().begin(), project_.roots().end());
  for (const auto& [source, diagnostics] : found_) {
    if (source.isFile()) folders.insert(source.file().parent());
  }
  summary.folders.assign(folders.begin(), folders.end());
  answer(summary);
}

BatchResult WorkspaceCheck::takeResults() {
  nextResults_.cancel();
  BatchResult result = batch_->result();
  const auto before = std::exchange(found_, {});
  for (const Diagnostic& problem : inputs_.problems) {
    if (problem.placed) found_[problem.location.source].push_back(problem);
  }
  for (const Diagnostic& diagnostic : result.report.diagnostics) {
    if (!diagnostic.location.source.empty())
      found_[diagnostic.location.source.document()].push_back(diagnostic);
  }
  coverage_ = result.coverage;
  outdated_ = batch_->outdatedFiles();
  for (const auto& [source, diagnostics] : found_) show(source);
  for (const auto& [source, diagnostics] : before) {
    if (!found_.contains(source)) producer_.replace(source, {});
  }
  store_.publishChanges();
  changed_();
  return result;
}

void WorkspaceCheck::answer(const std::optional<WorkspaceSummary>& summary) {
  for (const WorkspaceDone& done : std::exchange(waiting_, {})) done(summary);
}

}  // namespace oclsp
