// Keeps the diagnostics of open files up to date as they are edited, and on request those of the workspace.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lsp/check/live/launch_checks.hpp"
#include "lsp/check/live/open_checks.hpp"
#include "lsp/check/live/workspace_check.hpp"

namespace oclsp {

/// Idle means that nothing is running or waiting to run: the diagnostics have settled.
enum class CheckState { Idle, Building, Unavailable };

struct CheckStatus {
  CheckState state = CheckState::Idle;
  /// When unavailable, why, and what to do.
  std::string message;
  std::vector<DevicePtr> devices;
  /// The variant that the user picked, if any.
  std::string variant;
  /// Builds started so far.
  size_t builds = 0;
  /// Set while the workspace is being checked, which counts as building.
  std::optional<WorkspaceProgress> workspace;

  bool operator==(const CheckStatus&) const = default;
};

struct CheckListener {
  std::function<void(const CheckStatus&)> status;
  std::function<void()> kernelsChanged;
  /// Something that belongs to no file, such as a missing device. Each is said once.
  std::function<void(Severity, const std::string&)> notice;
};

/// Puts what it finds into the store, and holds a document back there until a device has compiled its current
/// text. Tell the project about a change first, then this class. Nothing here blocks.
class LiveChecks {
 public:
  /// `linter` may be null.
  LiveChecks(EventLoop& loop, Project& project, Compiler& compiler, Linter* linter, DiagnosticStore& store,
             CheckListener listener, Pacing pacing = {});
  ~LiveChecks();

  void opened(const SourceId& document);
  void edited(const SourceId& document);
  void saved(const SourceId& document);
  void closed(const SourceId& document);
  /// Returns whether the change can matter to any program.
  bool diskChanged(const Path& path);
  /// The roots, the editor's settings or the picked devices have changed.
  void reconfigured();
  /// Checks only this variant of the files that have it. Empty checks all.
  void pickVariant(const std::string& variant);
  const std::string& variant() const { return openChecks_.variant(); }
  /// Starts new workers, looks for devices again and rebuilds everything.
  void restart();

  /// See WorkspaceCheck for these.
  void checkWorkspace(WorkspaceDone done);
  void cancelWorkspaceCheck() { workspace_.cancel(); }
  void clearWorkspaceCheck() { workspace_.clear(); }
  void setSettingsAwaited(bool awaited) { workspace_.setSettingsAwaited(awaited); }

  /// Waits until the builds of these files are inferred, open or not.
  Task<bool> infer(std::vector<SourceId> files) {
    return inference_.settle(std::move(files), UserCount::One);
  }
  /// The programs that an open file, or a region of one, is checked through now.
  std::vector<ProgramPtr> programsFor(const SourceId& source) const;
  /// Empty while they are still being looked for, and if there are none.
  std::vector<DevicePtr> devicesFor(const SourceId& document) const;
  /// What the store has for the current text, even if that is still being compiled.
  std::vector<Diagnostic> diagnosticsFor(const SourceId& document);
  /// From the latest link, placed in the current text.
  std::vector<KernelReport> kernelsIn(const SourceId& source) const;
  std::vector<BuildRecord> buildsOf(const SourceId& document) const;

 private:
  CheckPtr makeCheck(const ProgramPtr& program, const DevicePtr& device);
  void notice(Severity severity, const std::string& text);
  void hostParsed(const SourceId& document, bool changed);
  void takeEdit(const SourceId& document);
  void inferenceEnded(bool differs);
  void refreshSoon();
  bool refreshSettings();
  void refresh();
  void checkChanged(ProgramCheck& check, const ProgramNews& news);
  void awaitVerdict(const SourceId& document);
  bool prepareToPublish(const SourceId& document);
  void storeDiagnostics(const SourceId& document);
  void update();
  void reportStatus();
  bool mayMatter(const Path& path) const;
  const std::vector<CheckPtr>& checksOf(const SourceId& document) const;

  EventLoop& loop_;
  Project& project_;
  Compiler& compiler_;
  Linter* linter_;
  DiagnosticStore& store_;
  CheckListener listener_;
  Pacing pacing_;
  size_t builds_ = 0;
  /// Some file's inferred builds have changed since the last refresh.
  bool hasLearned_ = false;
  BuildInference inference_;
  OpenChecks openChecks_;
  WorkspaceCheck workspace_;
  LaunchChecks launches_{loop_, project_, store_, openChecks_, [this] { update(); }};
  DiagnosticProducer settingsProblems_{store_};
  DiagnosticProducer coverageWarnings_{store_};
  Timer refreshTimer_{loop_};
  /// Saved, or changed on disk, since the last refresh.
  std::set<SourceId> written_;
  /// Open files that are to be published after their next verdict, even if it finds nothing.
  std::set<SourceId> verdictAwaited_;
  /// Open files for which a verdict has been published.
  std::set<SourceId> judged_;
  /// Files in which the checks of open files have diagnostics now.
  std::set<SourceId> withDiagnostics_;
  std::set<std::string> noticesGiven_;
  std::optional<CheckStatus> status_;
};

}  // namespace oclsp
