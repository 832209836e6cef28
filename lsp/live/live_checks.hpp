// Keeps the diagnostics of open files up to date as they are edited, and once asked those of the workspace.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "driver/client/devices.hpp"
#include "lsp/diagnostics/diagnostic.hpp"
#include "lsp/live/workspace_summary.hpp"
#include "lsp/project/project.hpp"

namespace oclsp {

struct CheckStatus {
  enum class State { Idle, Building, Unavailable };
  /// Idle means that nothing is running or waiting to run: the diagnostics have settled.
  State state = State::Idle;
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

/// The latest whole build of one unit on one device.
struct BuildRecord {
  DevicePtr device;
  std::string variant;
  AssemblyPtr assembly;
  /// Raw bytes.
  std::string compileLog;
  std::string linkLog;
};

/// Tell the project about a change first, then this class. Nothing here blocks.
class LiveChecks {
 public:
  struct Listener {
    /// The whole set for a file, which is about its current text.
    std::function<void(const std::string& path, const std::vector<Diagnostic>&)> diagnostics;
    std::function<void(const CheckStatus&)> status;
    std::function<void()> kernelsChanged;
    /// Something that belongs to no file, such as a missing device. Each is said once.
    std::function<void(Severity, const std::string&)> notice;
  };

  LiveChecks(EventLoop& loop, Project& project, Devices& devices, Listener listener);
  ~LiveChecks();

  void opened(const std::string& path);
  void edited(const std::string& path);
  void saved(const std::string& path);
  void closed(const std::string& path);
  /// Returns whether the change can matter to any program.
  bool diskChanged(const std::string& path);
  /// The roots, the editor's settings or the picked devices have changed.
  void reconfigured();
  /// Checks only this variant of the files that have it. Empty checks all.
  void pickVariant(const std::string& variant);
  const std::string& variant() const;
  /// Starts new workers, looks for devices again and rebuilds everything.
  void restart();

  /// See WorkspaceCheck. Its diagnostics come to the listener together with those of the open files.
  void checkWorkspace(WorkspaceDone done);
  void cancelWorkspaceCheck();
  void clearWorkspaceCheck();
  void setSettingsAwaited(bool awaited);

  /// The programs that an open file is checked through now.
  std::vector<ProgramPtr> programsFor(const std::string& path) const;
  /// Empty while they are still being looked for, and if there are none.
  std::vector<DevicePtr> devicesFor(const std::string& path) const;
  std::vector<Diagnostic> diagnosticsFor(const std::string& path) const;
  /// From the latest link, placed in the current text.
  std::vector<KernelReport> kernelsIn(const std::string& path) const;
  std::vector<BuildRecord> buildsOf(const std::string& path) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace oclsp
