// What `oclsp check` says about the workspace's folders, with the editor's settings, picks and buffers.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lsp/check/batch/batch.hpp"
#include "lsp/check/batch/inputs.hpp"
#include "lsp/check/live/workspace_summary.hpp"
#include "lsp/diagnostics/diagnostic_store.hpp"

namespace oclsp {

/// Does nothing until `start`. From then on it follows the project, and builds again what a change outdates.
/// Tell the project about a change first, then this class.
class WorkspaceCheck {
 public:
  /// `changed` is called whenever `progress` or `isComparing` may have changed.
  WorkspaceCheck(EventLoop& loop, Project& project, Compiler& compiler, Linter* linter,
                 BuildInference& inference, DiagnosticStore& store, std::function<void()> changed);

  /// Builds everything anew. `done` gets nothing if the check is cancelled.
  void start(WorkspaceDone done);
  /// Keeps and follows what has been found so far.
  void cancel();
  /// Cancels, drops all that was found, and follows the project no longer.
  void clear();

  void opened(const SourceId& source);
  void edited(const SourceId& source);
  void closed(const SourceId& source);
  void saved(const SourceId& source);
  /// A file or folder was created, changed or deleted.
  void written(const SourceId& source);
  /// Has the programs that read or look for `source` built again if their input has changed unreported.
  void recheck(const SourceId& source);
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

 private:
  bool noteChange(const SourceId& source, bool onDisk);
  void hideOutdated();
  void show(const SourceId& source);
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
  Compiler& compiler_;
  Linter* linter_;
  BuildInference& inference_;
  DiagnosticStore& store_;
  DiagnosticProducer producer_{store_};
  std::function<void()> changed_;
  std::string variant_;
  bool settingsAwaited_ = false;
  std::set<SourceId> open_;

  /// Empty until `start`, and after `clear`.
  std::optional<Batch> batch_;
  CheckInputs inputs_;
  std::optional<WorkspaceProgress> progress_;
  std::vector<WorkspaceDone> waiting_;
  /// Whether the callbacks in `waiting_` have already waited for a rerun. They wait for only one, since files
  /// may never stop changing.
  bool answerPostponed_ = false;

  std::map<SourceId, std::vector<Diagnostic>> found_;
  std::map<SourceId, Coverage> coverage_;
  /// See Batch::outdatedFiles.
  std::map<SourceId, size_t> outdated_;

  Timer nextRun_{loop_};
  /// Only a run that waits for a pause in typing is put off by further changes.
  bool awaitsPause_ = false;
  Timer nextResults_{loop_};
  Ticket gathering_;
  bool changedWhileGathering_ = false;
  Ticket comparing_;
};

}  // namespace oclsp
