#include "lsp/check/live/live_checks.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/os/files.hpp"
#include "lsp/check/live/file_view.hpp"
#include "lsp/syntax/file_types.hpp"

namespace oclsp {
namespace {

/// For a deleted path, only the name can tell. `Project::diskChanged` knows the folders that were indexed.
bool mayBeFolder(const Path& path) {
  const FileKind kind = stampOf(path).kind;
  return kind == FileKind::Folder || (kind == FileKind::Missing && path.extension().empty());
}

}  // namespace

LiveChecks::LiveChecks(EventLoop& loop, Project& project, Compiler& compiler, Linter* linter,
                       DiagnosticStore& store, CheckListener listener, Pacing pacing)
    : loop_(loop),
      project_(project),
      compiler_(compiler),
      linter_(linter),
      store_(store),
      listener_(std::move(listener)),
      pacing_(pacing),
      inference_(loop, project, compiler, defaultJobs()),
      openChecks_(loop, project, compiler, inference_,
                  {std::bind_front(&LiveChecks::makeCheck, this), [this] { refreshSoon(); },
                   std::bind_front(&LiveChecks::notice, this)}),
      workspace_(loop, project, compiler, linter, inference_, store, [this] { reportStatus(); }) {
  inference_.onLearned = std::bind_front(&LiveChecks::inferenceEnded, this);
  store_.setGate(std::bind_front(&LiveChecks::prepareToPublish, this));
  project_.hosts().onParsed = std::bind_front(&LiveChecks::hostParsed, this);
}

LiveChecks::~LiveChecks() {
  store_.setGate({});
  project_.hosts().onParsed = nullptr;
}

void LiveChecks::opened(const SourceId& document) {
  openChecks_.open(document);
  awaitVerdict(document);
  refreshSoon();
  workspace_.opened(document);
}

void LiveChecks::edited(const SourceId& document) {
  if (openChecks_.find(document) == nullptr) return;
  launches_.edited(document);
  project_.hosts().isCurrent(document) ? takeEdit(document) : reportStatus();
}

void LiveChecks::hostParsed(const SourceId& document, bool changed) {
  const OpenFile* file = openChecks_.find(document);
  if (file == nullptr || (!changed && file->resolved)) return update();
  std::vector<ProgramPtr> programs =
      project_.hosts().hasStrings(document) ? project_.programsFor(document) : std::vector<ProgramPtr>();
  keepVariant(programs, variant());
  const auto isSame = [](const ProgramPtr& left, const ProgramPtr& right) { return *left == *right; };
  if (!file->resolved || !std::ranges::equal(programs, file->programs, isSame)) refreshSoon();
  launches_.outdate();
  takeEdit(document);
}

void LiveChecks::takeEdit(const SourceId& document) {
  const OpenFile* file = openChecks_.find(document);
  for (const CheckPtr& check : openChecks_.checks())
    check->edited(document, file->isCheckedBy(*check) ? Urgency::Keystroke : Urgency::Dependent);
  awaitVerdict(document);
  // Not every client watches files, so the settings are looked at here too.
  const bool roleChanged = file->resolved && file->standsAlone != project_.standsAlone(document);
  if (refreshSettings() || roleChanged) refreshSoon();
  workspace_.edited(document);
  update();
}

void LiveChecks::saved(const SourceId& document) {
  written_.insert(document);
  inference_.written(document);
  compiler_.forgetTimeouts();
  // Not every client watches files, and a header may have been made since.
  const auto lacksInclude = [&](const PreparedUnitPtr& unit) { return project_.lacksInclude(*unit); };
  for (const CheckPtr& check : checksOf(document)) {
    if (std::ranges::any_of(check->preparedUnits(), lacksInclude)) project_.rescan();
  }
  const OpenFile* file = openChecks_.find(document);
  if (file != nullptr && hasErrors(file->problems)) project_.rescan();
  if (file != nullptr && !file->programs.empty()) openChecks_.retryDevices();
  refreshSoon();
  workspace_.saved(document);
}

void LiveChecks::closed(const SourceId& document) {
  openChecks_.close(document);
  judged_.erase(document);
  refreshSoon();
  workspace_.closed(document);
}

bool LiveChecks::diskChanged(const Path& path) {
  inference_.written(path);
  workspace_.written(path);
  // The disk does not count for the text of an open file.
  if ((openChecks_.find(path) != nullptr && !isSettingsFile(path)) || !mayMatter(path)) return false;
  written_.insert(path);
  refreshSoon();
  return true;
}

void LiveChecks::reconfigured() {
  refreshSoon();
  workspace_.reconfigured();
}

void LiveChecks::pickVariant(const std::string& variant) {
  openChecks_.pickVariant(variant);
  refreshSoon();
  workspace_.pickVariant(variant);
}

void LiveChecks::restart() {
  openChecks_.reset();
  compiler_.restart();
  inference_.outdateAll();
  noticesGiven_.clear();
  refreshSoon();
  workspace_.driversRestarted();
}

void LiveChecks::checkWorkspace(WorkspaceDone done) {
  // This takes in the settings files and the remotes first.
  refreshSoon();
  workspace_.start(std::move(done));
}

std::vector<ProgramPtr> LiveChecks::programsFor(const SourceId& source) const {
  const OpenFile* file = openChecks_.find(source.document());
  std::vector<ProgramPtr> programs = file != nullptr ? file->programs : std::vector<ProgramPtr>();
  if (source.isRegion())
    std::erase_if(programs,
                  [&](const ProgramPtr& program) { return program->units.front().source != source; });
  return programs;
}

std::vector<DevicePtr> LiveChecks::devicesFor(const SourceId& document) const {
  std::vector<DevicePtr> devices;
  for (const CheckPtr& check : checksOf(document)) addDevice(devices, check->builder().device);
  return devices;
}

std::vector<Diagnostic> LiveChecks::diagnosticsFor(const SourceId& document) {
  storeDiagnostics(document);
  return store_.diagnosticsIn(document);
}

std::vector<KernelReport> LiveChecks::kernelsIn(const SourceId& source) const {
  std::vector<KernelReport> kernels;
  for (const CheckPtr& check : checksOf(source)) {
    std::ranges::copy_if(check->kernels(), std::back_inserter(kernels), [&](const KernelReport& kernel) {
      return kernel.location.source == source || kernel.location.source.document() == source;
    });
  }
  return kernels;
}

std::vector<BuildRecord> LiveChecks::buildsOf(const SourceId& document) const {
  std::vector<BuildRecord> records;
  for (const CheckPtr& check : checksOf(document))
    std::ranges::move(check->buildsOf(document), std::back_inserter(records));
  return records;
}

CheckPtr LiveChecks::makeCheck(const ProgramPtr& program, const DevicePtr& device) {
  // Of many files that are opened together, only the first may hold up the worker for keystrokes.
  const bool queues = std::ranges::any_of(openChecks_.checks(), [&](const CheckPtr& other) {
    return other->builder().device->address == device->address && !other->isCurrent();
  });
  const Urgency urgency = queues ? Urgency::Dependent : Urgency::Keystroke;
  return std::make_shared<ProgramCheck>(
      Builder{&loop_, &project_, &compiler_, program, device, urgency, &builds_, linter_}, store_, pacing_,
      std::bind_front(&LiveChecks::checkChanged, this));
}

void LiveChecks::notice(Severity severity, const std::string& text) {
  if (noticesGiven_.insert(text).second) listener_.notice(severity, text);
}

void LiveChecks::inferenceEnded(bool differs) {
  hasLearned_ = hasLearned_ || differs;
  refreshSoon();
}

/// Events that come together share one refresh.
void LiveChecks::refreshSoon() {
  if (!refreshTimer_.pending()) refreshTimer_.start(Milliseconds(0), [this] { refresh(); });
  reportStatus();
}

/// Returns whether a settings file has changed.
bool LiveChecks::refreshSettings() {
  const bool changed = project_.configuration().refresh();
  if (changed) workspace_.reconfigured();
  return changed;
}

void LiveChecks::refresh() {
  const std::vector<CheckPtr>& checks = openChecks_.checks();
  const std::vector<std::weak_ptr<ProgramCheck>> before(checks.begin(), checks.end());
  refreshSettings();
  openChecks_.refresh();
  launches_.outdate();
  for (const CheckPtr& check : checks) {
    check->recheck();
    for (const SourceId& document : written_) check->saved(document);
  }
  std::erase_if(written_, [&](const SourceId& document) {
    const OpenFile* file = openChecks_.find(document);
    return file == nullptr || file->resolved;
  });

  for (const SourceId& document : withDiagnostics_) store_.review(document);
  for (const auto& [document, file] : openChecks_.files()) {
    if (hasErrors(file.problems) || !file.noDevice.empty() || file.hasKernelMacro) store_.review(document);
    for (const Diagnostic& problem : file.problems) {
      if (problem.placed) store_.review(problem.location.source);
    }
  }
  update();
  if (std::exchange(hasLearned_, false) ||
      std::ranges::any_of(before, [](const auto& check) { return check.expired(); }))
    listener_.kernelsChanged();
}

void LiveChecks::checkChanged(ProgramCheck& check, const ProgramNews& news) {
  for (const auto& [document, file] : openChecks_.files()) {
    const auto takesIt = [&document = document](const PreparedUnitPtr& unit) {
      return unit->unit.source.document() == document || unit->fileAt(document) != nullptr;
    };
    if (std::ranges::any_of(news.compiled, takesIt)) awaitVerdict(document);
  }
  if (news.linked || news.linted || !news.compiled.empty()) {
    for (const Diagnostic& diagnostic : check.diagnostics()) store_.review(diagnostic.location.source);
    for (const UnitCoverage& unit : check.coverage()) {
      for (const Omission& omission : unit.omissions) store_.review(omission.warning.location.source);
    }
    for (const SourceId& document : withDiagnostics_) {
      if (check.dependsOn(document)) store_.review(document);
    }
  }
  // The newer verdict may be about files that have changed unreported.
  for (const PreparedUnitPtr& unit : news.compiled) workspace_.recheck(unit->unit.source.document());
  if (news.filesDiffer) refreshSoon();
  update();
  if (news.linked || news.measured) listener_.kernelsChanged();
}

void LiveChecks::awaitVerdict(const SourceId& document) {
  verdictAwaited_.insert(document);
  store_.review(document);
}

/// The store's gate.
bool LiveChecks::prepareToPublish(const SourceId& document) {
  if (refreshTimer_.pending() || !project_.hosts().isCurrent(document) ||
      !isReadyToShow(document, openChecks_))
    return false;
  // An empty set says that there are no problems, which only a compile can tell.
  const bool checked = verdictAwaited_.erase(document) > 0 && !checksOf(document).empty();
  if (checked) judged_.insert(document);
  storeDiagnostics(document);
  if (checked || withDiagnostics_.contains(document)) store_.markChanged(document);
  return true;
}

/// This is put off until the document is published or asked about, so that a keystroke does not pay for it.
void LiveChecks::storeDiagnostics(const SourceId& document) {
  // If there never was a device, one notice says so. But what the editor shows already has to be replaced.
  const OpenFile* file = openChecks_.find(document);
  if (file != nullptr && !file->noDevice.empty() && file->checks.empty() && !judged_.contains(document) &&
      !withDiagnostics_.contains(document) && !store_.hasChanged(document))
    return;
  withDiagnostics_.erase(document);
  const auto put = [&](DiagnosticProducer& producer, std::vector<Diagnostic> found, Coverage checkedOn) {
    if (!found.empty()) withDiagnostics_.insert(document);
    producer.replace(document, std::move(found), std::move(checkedOn));
  };
  put(settingsProblems_, settingsProblemsIn(document, openChecks_, project_), {});
  put(coverageWarnings_, omissionsIn(document, openChecks_, project_), {});
  for (const CheckPtr& check : openChecks_.checks()) {
    Coverage checkedOn;
    std::vector<Diagnostic> found;
    if (check->dependsOn(document) || isSettingsFile(document.file()) ||
        (file && file->isCheckedBy(*check))) {
      check->builder().addTo(checkedOn);
      found = programDiagnosticsIn(document, *check, openChecks_);
    }
    put(check->producer(), std::move(found), std::move(checkedOn));
  }
}

void LiveChecks::update() {
  store_.publishChanges();
  reportStatus();
}

void LiveChecks::reportStatus() {
  CheckStatus next{.variant = variant(), .builds = builds_, .workspace = workspace_.progress()};
  for (const CheckPtr& check : openChecks_.checks()) addDevice(next.devices, check->builder().device);
  const bool mayHaveWork = !openChecks_.files().empty() || !openChecks_.checks().empty() ||
                           !withDiagnostics_.empty() || store_.hasPending();
  if ((refreshTimer_.pending() && mayHaveWork) || openChecks_.isWaiting() || next.workspace ||
      workspace_.isComparing() || inference_.isBusy() || launches_.isBusy() || project_.hosts().isBusy() ||
      std::ranges::any_of(openChecks_.checks(), &ProgramCheck::isBusy)) {
    next.state = CheckState::Building;
  } else if (next.message = obstacleIn(openChecks_); !next.message.empty()) {
    next.state = CheckState::Unavailable;
  }
  if (std::exchange(status_, next) != next) listener_.status(next);
}

/// A file watcher also reports everything that a build of the host writes, most of which does not matter.
bool LiveChecks::mayMatter(const Path& path) const {
  return isSettingsFile(path) || hasOpenClExtension(path.fileName()) || isSurveyed(path.fileName()) ||
         std::ranges::any_of(openChecks_.checks(),
                             [&](const CheckPtr& check) { return check->dependsOn(path); }) ||
         std::ranges::any_of(openChecks_.files(),
                             [](const auto& entry) { return !entry.second.problems.empty(); }) ||
         mayBeFolder(path);
}

const std::vector<CheckPtr>& LiveChecks::checksOf(const SourceId& document) const {
  static const std::vector<CheckPtr> none;
  const OpenFile* file = openChecks_.find(document.document());
  return file != nullptr ? file->checks : none;
}

}  // namespace oclsp
