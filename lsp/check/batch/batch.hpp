// Checks many programs, for `oclsp check` and for the server's check of the workspace. This schedules the
// builds; what each of them finds, and what they say together, is in program_result.hpp.
#pragma once

#include <deque>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "lsp/check/batch/program_result.hpp"

namespace oclsp {

/// One for each processor, up to a limit: each job is a driver process of some hundred megabytes.
unsigned defaultJobs();

struct BatchOptions {
  bool link = true;
  bool resources = false;
  unsigned jobs = 1;
  /// Called before the first build and after each program.
  std::function<void(size_t done, size_t total)> progress;
  /// Each of these gets a warning if `#if` keeps it out of every program, on every device.
  std::set<SourceId> wantedFiles;
};

/// Keeps its results from one run to the next, and builds again only what has changed. Nothing here blocks,
/// and destroying it withdraws its builds.
class Batch {
 public:
  /// `linter` may be null.
  Batch(EventLoop& loop, Project& project, Compiler& compiler, Linter* linter)
      : loop_(loop), project_(project), compiler_(compiler), linter_(linter) {}

  /// Builds each program on each of its devices, unless its result still holds, and forgets all other
  /// programs. During a run it changes what that run does, and replaces its callbacks.
  void run(std::vector<ProgramPtr> programs, BatchOptions options, std::function<void()> finished);
  /// Stops without calling back. Later runs leave what was not built alone, until it changes.
  void cancel();

  /// The project has a new text of `source`. With `onDisk`, the file or folder may also have come or gone.
  /// Returns whether that outdates a result. A build that is running is compared when it ends.
  bool outdate(const SourceId& source, bool onDisk);
  /// Cancels, and has the next run build everything.
  void outdateAll();
  /// Outdates the results in which a device gave no verdict on `source`. Returns whether there were any.
  bool outdateUnavailable(const SourceId& source);
  /// For a change that may or may not affect a result. Marks those that `mayDiffer` picks, and those of the
  /// running builds, for `compareNext` to look at.
  void suspect(const std::function<bool(const ProgramResult&)>& mayDiffer);
  bool hasSuspects() const;
  /// Compares the input of one suspect result with the files as they are. Returns whether that outdates it.
  bool compareNext();
  /// For each file that is a unit of an outdated program, or has one of its diagnostics, a count of those
  /// references.
  std::map<SourceId, size_t> outdatedFiles() const;
  /// What the results that are not outdated say about the file, not merged.
  std::vector<Diagnostic> currentDiagnosticsIn(const SourceId& source) const;
  /// The folders of all files that the results were built from.
  std::set<Path> foldersRead() const;
  /// Whether another run would build something.
  bool hasWork() const;

  /// Of what has been built so far. An outdated result counts until it is replaced.
  BatchResult result() const;

 private:
  using SelectionsByQuery = std::map<DeviceQuery, DeviceSelection>;

  struct BatchJob {
    Builder builder;
    std::optional<ProgramResult> result;
    bool outdated = false;
    /// The next run builds it.
    bool due = true;
    bool suspect = false;
    Ticket running;
    /// What `outdate` was told while it was running.
    std::map<SourceId, bool> changedMeanwhile;

    bool awaitsComparing() const { return suspect && result && !due && !outdated; }
  };

  static Task<SelectionsByQuery> selectAll(Compiler* compiler, std::vector<ProgramPtr> programs);
  void replaceJobs(const std::vector<ProgramPtr>& programs);
  void startRun();
  void startNext(const DeviceAddress& address);
  void collect(BatchJob& job, ProgramResult result);
  void finishIfDone();

  EventLoop& loop_;
  Project& project_;
  Compiler& compiler_;
  Linter* linter_;
  BatchOptions options_;
  std::function<void()> finished_;
  SelectionsByQuery selections_;
  std::list<BatchJob> jobs_;
  std::map<DeviceAddress, std::deque<BatchJob*>> waiting_;
  size_t total_ = 0;
  size_t done_ = 0;
  Ticket selecting_;
};

/// Configures the compiler from the settings, and runs the loop until all programs are checked.
BatchResult checkPrograms(EventLoop& loop, Project& project, Compiler& compiler, Linter& linter,
                          const std::vector<ProgramPtr>& programs, const BatchOptions& options);

}  // namespace oclsp
