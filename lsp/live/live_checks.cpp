#include "lsp/live/live_checks.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "base/files.hpp"
#include "base/paths.hpp"
#include "lsp/check/coverage.hpp"
#include "lsp/live/file_view.hpp"
#include "lsp/live/roster.hpp"
#include "lsp/live/workspace_check.hpp"
#include "lsp/project/file_role.hpp"

namespace oclsp {
namespace {

/// Of one that was deleted, only the name is left. `Project::diskChanged` knows those that were indexed.
bool mayBeFolder(const std::string& path) {
  const FileKind kind = stampOf(path).kind;
  return kind == FileKind::Folder || (kind == FileKind::Missing && extensionOf(path).empty());
}

}  // namespace

struct LiveChecks::State {
  State(EventLoop& loop, Project& project, Devices& devices, Listener listener)
      : loop(loop),
        project(project),
        devices(devices),
        listener(std::move(listener)),
        roster(loop, project, devices,
               {[this](const ProgramPtr& program, const DevicePtr& device) {
                  return makeCheck(program, device);
                },
                [this] { refreshSoon(); },
                [this](Severity severity, const std::string& text) { notice(severity, text); }}),
        workspace(loop, project, devices,
                  [this](const std::set<std::string>& files) { workspaceChanged(files); }),
        refreshTimer(loop) {}

  CheckPtr makeCheck(const ProgramPtr& program, const DevicePtr& device) {
    // Of many files that are opened together, only the first may hold up the worker for keystrokes.
    const bool queues = std::ranges::any_of(roster.checks(), [&](const CheckPtr& other) {
      return other->builder().device->address == device->address && !other->isCurrent();
    });
    return std::make_shared<ProgramCheck>(
        Builder{&loop, &project, &devices, program, device, queues ? Urgency::Dependent : Urgency::Keystroke,
                &builds},
        [this](ProgramCheck& check, const ProgramCheck::News& news) { checkChanged(check, news); });
  }

  void notice(Severity severity, const std::string& text) {
    if (said.insert(text).second) listener.notice(severity, text);
  }

  /// Events that come together share one refresh.
  void refreshSoon() {
    if (!refreshTimer.pending()) refreshTimer.start(Milliseconds(0), [this] { refresh(); });
    reportStatus();
  }

  /// Returns whether a settings file has changed.
  bool refreshSettings() {
    const bool changed = project.configuration().refresh();
    if (changed) workspace.reconfigured();
    return changed;
  }

  void refresh() {
    const std::vector<CheckPtr>& checks = roster.checks();
    const std::vector<std::weak_ptr<ProgramCheck>> before(checks.begin(), checks.end());
    refreshSettings();
    roster.refresh();
    for (const CheckPtr& check : checks) {
      check->recheck();
      for (const std::string& path : written) check->saved(path);
    }
    std::erase_if(written, [&](const std::string& path) {
      const Roster::OpenFile* file = roster.find(path);
      return file == nullptr || file->placed;
    });

    for (const std::string& path : marked) due.try_emplace(path, false);
    for (const auto& [path, file] : roster.files()) {
      if (hasErrors(file.problems) || !file.noDevice.empty()) due.try_emplace(path, false);
      for (const Diagnostic& problem : file.problems) {
        if (problem.placed) due.try_emplace(problem.location.path, false);
      }
    }
    update();
    if (std::ranges::any_of(before, [](const auto& check) { return check.expired(); }))
      listener.kernelsChanged();
  }

  void checkChanged(ProgramCheck& check, const ProgramCheck::News& news) {
    for (const auto& [path, file] : roster.files()) {
      const auto takesIt = [&path = path](const AssemblyPtr& unit) {
        return unit->unit.path == path || unit->fileAt(path) != nullptr;
      };
      if (std::ranges::any_of(news.compiled, takesIt)) due[path] = true;
    }
    if (news.linked || !news.compiled.empty()) {
      for (const Diagnostic& diagnostic : check.diagnostics())
        due.try_emplace(diagnostic.location.path, false);
      for (const UnitCoverage& unit : check.coverage()) {
        for (const Omission& omission : unit.omissions)
          due.try_emplace(omission.warning.location.path, false);
      }
      for (const std::string& path : marked) {
        if (check.dependsOn(path)) due.try_emplace(path, false);
      }
    }
    // The newer verdict may be about files that have changed unreported.
    for (const AssemblyPtr& unit : news.compiled) workspace.recheck(unit->unit.path);
    if (news.filesDiffer) refreshSoon();
    update();
    if (news.linked) listener.kernelsChanged();
  }

  void workspaceChanged(const std::set<std::string>& files) {
    for (const std::string& path : files) due.try_emplace(path, false);
    changedByWorkspace.insert(files.begin(), files.end());
    files.empty() ? reportStatus() : update();
  }

  void update() {
    if (!refreshTimer.pending()) std::erase_if(due, [this](const auto& entry) { return publish(entry); });
    reportStatus();
  }

  /// Returns false if the file has to wait.
  bool publish(const std::pair<const std::string, bool>& entry) {
    const auto& [path, evenIfEmpty] = entry;
    if (!isReadyToShow(path, roster)) return false;
    const Roster::OpenFile* file = roster.find(path);
    // With no device from the start, one notice says so. A verdict that stands in the editor has to be
    // replaced.
    if (file != nullptr && !file->noDevice.empty() && file->checks.empty() && !judged.contains(path) &&
        !marked.contains(path) && !changedByWorkspace.contains(path))
      return true;
    const std::vector<Diagnostic> shown = diagnosticsIn(path, roster, project);
    // An empty set says that there are no problems, which only a compile can tell.
    const bool checked = evenIfEmpty && file != nullptr && !file->checks.empty();
    const bool wasMarked = shown.empty() ? marked.erase(path) > 0 : !marked.insert(path).second;
    if (checked) judged.insert(path);
    if (changedByWorkspace.erase(path) > 0 || checked || wasMarked || !shown.empty())
      listener.diagnostics(path, workspace.addTo(path, shown));
    return true;
  }

  void reportStatus() {
    CheckStatus next{.variant = roster.variant(), .builds = builds, .workspace = workspace.progress()};
    for (const CheckPtr& check : roster.checks()) addDevice(next.devices, check->builder().device);
    const bool mayHaveWork =
        !roster.files().empty() || !roster.checks().empty() || !marked.empty() || !due.empty();
    if ((refreshTimer.pending() && mayHaveWork) || roster.isWaiting() || next.workspace ||
        workspace.isComparing() || std::ranges::any_of(roster.checks(), &ProgramCheck::isBusy)) {
      next.state = CheckStatus::State::Building;
    } else if (next.message = obstacleIn(roster); !next.message.empty()) {
      next.state = CheckStatus::State::Unavailable;
    }
    if (std::exchange(status, next) != next) listener.status(next);
  }

  /// A watcher also reports all that a build of the host writes.
  bool mayMatter(const std::string& path) const {
    return isSettingsFile(path) || hasOpenClExtension(path) || hasHostExtension(path) ||
           std::ranges::any_of(roster.checks(),
                               [&](const CheckPtr& check) { return check->dependsOn(path); }) ||
           std::ranges::any_of(roster.files(),
                               [](const auto& entry) { return !entry.second.problems.empty(); }) ||
           mayBeFolder(path);
  }

  const std::vector<CheckPtr>& checksOf(const std::string& path) const {
    static const std::vector<CheckPtr> none;
    const Roster::OpenFile* file = roster.find(path);
    return file != nullptr ? file->checks : none;
  }

  EventLoop& loop;
  Project& project;
  Devices& devices;
  Listener listener;
  size_t builds = 0;
  Roster roster;
  WorkspaceCheck workspace;
  Timer refreshTimer;
  /// Saved, or changed on disk, since the last refresh.
  std::set<std::string> written;
  /// Files to publish, and for each whether an empty set is owed too.
  std::map<std::string, bool> due;
  /// Those of them whose share of the workspace check's diagnostics has changed.
  std::set<std::string> changedByWorkspace;
  /// Files in which the checks of open files show diagnostics now.
  std::set<std::string> marked;
  /// Open files that a device has given a verdict on.
  std::set<std::string> judged;
  std::set<std::string> said;
  std::optional<CheckStatus> status;
};

LiveChecks::LiveChecks(EventLoop& loop, Project& project, Devices& devices, Listener listener)
    : state_(std::make_unique<State>(loop, project, devices, std::move(listener))) {}

LiveChecks::~LiveChecks() = default;

void LiveChecks::opened(const std::string& path) {
  state_->roster.open(path);
  state_->due[path] = true;
  state_->refreshSoon();
  state_->workspace.opened(path);
}

void LiveChecks::edited(const std::string& path) {
  State& state = *state_;
  const Roster::OpenFile* file = state.roster.find(path);
  if (file == nullptr) return;
  for (const CheckPtr& check : state.roster.checks()) {
    const bool isOwn = std::ranges::find(file->checks, check) != file->checks.end();
    check->edited(path, isOwn ? Urgency::Keystroke : Urgency::Dependent);
  }
  state.due[path] = true;
  // Not every client watches files, so the settings are looked at here too.
  const bool roleChanged = file->placed && file->standsAlone != state.project.standsAlone(path);
  if (state.refreshSettings() || roleChanged) state.refreshSoon();
  state.workspace.edited(path);
  state.update();
}

void LiveChecks::saved(const std::string& path) {
  state_->written.insert(path);
  state_->devices.forgetTimeouts();
  // Not every client watches files, and a header may have been made since.
  const auto lacksInclude = [&](const AssemblyPtr& unit) { return state_->project.lacksInclude(*unit); };
  for (const CheckPtr& check : state_->checksOf(path)) {
    if (std::ranges::any_of(check->assemblies(), lacksInclude)) state_->project.rescan();
  }
  const Roster::OpenFile* file = state_->roster.find(path);
  if (file != nullptr && hasErrors(file->problems)) state_->project.rescan();
  if (file != nullptr && !file->programs.empty()) state_->roster.retryDevices();
  state_->refreshSoon();
  state_->workspace.saved(path);
}

void LiveChecks::closed(const std::string& path) {
  state_->roster.close(path);
  state_->judged.erase(path);
  state_->refreshSoon();
  state_->workspace.closed(path);
}

bool LiveChecks::diskChanged(const std::string& path) {
  state_->workspace.written(path);
  // The disk does not count for the text of an open file.
  if (state_->roster.find(path) != nullptr && !isSettingsFile(path)) return false;
  if (!state_->mayMatter(path)) return false;
  state_->written.insert(path);
  state_->refreshSoon();
  return true;
}

void LiveChecks::reconfigured() {
  state_->refreshSoon();
  state_->workspace.reconfigured();
}

void LiveChecks::pickVariant(const std::string& variant) {
  state_->roster.pickVariant(variant);
  state_->refreshSoon();
  state_->workspace.pickVariant(variant);
}

const std::string& LiveChecks::variant() const {
  return state_->roster.variant();
}

void LiveChecks::restart() {
  state_->roster.reset();
  state_->devices.restart();
  state_->said.clear();
  state_->refreshSoon();
  state_->workspace.driversRestarted();
}

void LiveChecks::checkWorkspace(WorkspaceDone done) {
  // This takes in the settings files and the remotes first.
  state_->refreshSoon();
  state_->workspace.start(std::move(done));
}

void LiveChecks::cancelWorkspaceCheck() {
  state_->workspace.cancel();
}

void LiveChecks::clearWorkspaceCheck() {
  state_->workspace.clear();
}

void LiveChecks::setSettingsAwaited(bool awaited) {
  state_->workspace.setSettingsAwaited(awaited);
}

std::vector<ProgramPtr> LiveChecks::programsFor(const std::string& path) const {
  const Roster::OpenFile* file = state_->roster.find(path);
  return file != nullptr ? file->programs : std::vector<ProgramPtr>();
}

std::vector<DevicePtr> LiveChecks::devicesFor(const std::string& path) const {
  std::vector<DevicePtr> devices;
  for (const CheckPtr& check : state_->checksOf(path)) addDevice(devices, check->builder().device);
  return devices;
}

std::vector<Diagnostic> LiveChecks::diagnosticsFor(const std::string& path) const {
  return state_->workspace.addTo(path, diagnosticsIn(path, state_->roster, state_->project));
}

std::vector<KernelReport> LiveChecks::kernelsIn(const std::string& path) const {
  std::vector<KernelReport> kernels;
  for (const CheckPtr& check : state_->checksOf(path)) {
    std::ranges::copy_if(check->kernels(), std::back_inserter(kernels),
                         [&](const KernelReport& kernel) { return kernel.location.path == path; });
  }
  return kernels;
}

std::vector<BuildRecord> LiveChecks::buildsOf(const std::string& path) const {
  std::vector<BuildRecord> records;
  for (const CheckPtr& check : state_->checksOf(path))
    std::ranges::move(check->buildsOf(path), std::back_inserter(records));
  return records;
}

}  // namespace oclsp
