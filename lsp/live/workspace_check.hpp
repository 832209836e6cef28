// What `oclsp check` says about the workspace's folders, with the editor's settings, picks and buffers.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lsp/check/batch.hpp"
#include "lsp/check/inputs.hpp"
#include "lsp/live/workspace_summary.hpp"

namespace oclsp {

/// Does nothing until `start`. From then on it follows the project, and builds again what a change outdates.
/// Tell the project about a change first, then this class.
class WorkspaceCheck {
 public:
  /// `changed` is called whenever `progress` may have changed, with the files whose diagnostics have.
  WorkspaceCheck(EventLoop& loop, Project& project, Devices& devices,
                 std::function<void(const std::set<std::string>& files)> changed);

  /// Builds everything anew. `done` gets nothing if the check is cancelled.
  void start(WorkspaceDone done);
  /// Keeps and follows what has been found so far.
  void cancel();
  /// Cancels, drops all that was found, and follows the project no longer.
  void clear();

  void opened(const std::string& path);
  void edited(const std::string& path);
  void closed(const std::string& path);
  void saved(const std::string& path);
  /// A file or folder was created, changed or deleted.
  void written(const std::string& path);
  /// Has the programs that read or look for `path` built again if their input has changed unreported.
  void recheck(const std::string& path);
  /// The roots, the settings or the picked devices have changed.
  void reconfigured();
  void pickVariant(std::string variant);
  void driversRestarted();
  /// No run begins while the editor's settings are on their way.
  void setSettingsAwaited(bool awaited);

  /// Empty unless a run is going on, or is about to.
  std::optional<WorkspaceProgress> progress() const { return progress_; }
  /// Whether results are being compared with the files, which may lead to a run.
  bool isComparing() const { return comparing_ != nullptr; }
  /// Merges what was found in the file with what the checks of open files say about it.
  std::vector<Diagnostic> addTo(const std::string& path, std::vector<Diagnostic> live) const;

 private:
  bool noteChange(const std::string& path, bool onDisk);
  void hideOutdated();
  bool outdatesClosedFile() const;
  void recheckAll();
  void startComparing();
  Task<bool> compareSuspects();
  void runAfter(Milliseconds delay);
  void run();
  void build(CheckInputs inputs);
  void finish();
  BatchResult takeResults();
  void answer(const std::optional<WorkspaceSummary>& summary);

  EventLoop& loop_;
  Project& project_;
  Devices& devices_;
  std::function<void(const std::set<std::string>&)> changed_;
  std::string variant_;
  bool settingsAwaited_ = false;
  std::set<std::string> open_;

  /// Empty until `start`, and after `clear`.
  std::optional<Batch> batch_;
  CheckInputs inputs_;
  std::optional<WorkspaceProgress> progress_;
  std::vector<WorkspaceDone> waiting_;
  /// They have waited for one further run. Changes may never stop, so they wait for no other.
  bool answerPostponed_ = false;

  std::map<std::string, std::vector<Diagnostic>> found_;
  CoverageMap coverage_;
  /// See Batch::outdatedFiles.
  std::map<std::string, size_t> outdated_;

  Timer nextRun_;
  /// Only a run that waits for a pause in typing is put off by further changes.
  bool awaitsPause_ = false;
  Timer nextResults_;
  Ticket gathering_;
  bool changedWhileGathering_ = false;
  Ticket comparing_;
};

}  // namespace oclsp
