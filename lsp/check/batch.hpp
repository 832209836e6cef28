// Checks many programs, for `oclsp check` and for the server's check of the workspace. This schedules the
// builds; what each of them finds, and what they say together, is in program_result.hpp.
#pragma once

#include <deque>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lsp/check/program_result.hpp"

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
  std::set<std::string> wantedFiles;
};

/// Keeps its results from one run to the next, and builds again only what has changed. Nothing here blocks,
/// and destroying it withdraws its builds.
class Batch {
 public:
  Batch(EventLoop& loop, Project& project, Devices& devices)
      : loop_(loop), project_(project), devices_(devices) {}

  /// Builds each program on each of its devices, unless its result still holds, and forgets all other
  /// programs. During a run it changes what that run does, and replaces its callbacks.
  void run(std::vector<ProgramPtr> programs, BatchOptions options, std::function<void()> finished);
  /// Stops without calling back. Later runs leave what was not built alone, until it changes.
  void cancel();

  /// The project has a new text of `path`. With `onDisk`, the file or folder may also have come or gone.
  /// Returns whether that outdates a result. A build that is running is compared when it ends.
  bool outdate(const std::string& path, bool onDisk);
  /// Cancels, and has the next run build everything.
  void outdateAll();
  /// Outdates the results in which a device gave no verdict on `path`. Returns whether there were any.
  bool outdateUnavailable(const std::string& path);
  /// For a change whose effect no path tells: has `compareNext` look at the results that `mayDiffer` picks,
  /// and at those of the builds that are running, once they end.
  void suspect(const std::function<bool(const ProgramResult&)>& mayDiffer);
  bool hasSuspects() const;
  /// Compares the input of one suspect result with the files as they are. Returns whether that outdates it.
  bool compareNext();
  /// The units of the outdated programs and the files in which they found something, each with a number that
  /// grows as more of its programs are outdated.
  std::map<std::string, size_t> outdatedFiles() const;
  /// What the results that are not outdated say about the file, not merged.
  std::vector<Diagnostic> currentDiagnosticsIn(const std::string& path) const;
  /// The folders of all files that the results were built from.
  std::set<std::string> foldersRead() const;
  /// Whether another run would build something.
  bool hasWork() const;

  /// Of what has been built so far. An outdated result counts until it is replaced.
  BatchResult result() const;

 private:
  using Selections = std::map<DeviceQuery, DeviceSelection>;

  struct Job {
    Builder builder;
    std::optional<ProgramResult> result;
    bool outdated = false;
    /// The next run builds it.
    bool due = true;
    bool suspect = false;
    Ticket running;
    /// What `outdate` was told while it was running.
    std::map<std::string, bool> changedMeanwhile;

    bool awaitsComparing() const { return suspect && result && !due && !outdated; }
  };

  static Task<Selections> selectAll(Devices* devices, std::vector<ProgramPtr> programs);
  void replaceJobs(const std::vector<ProgramPtr>& programs);
  void startRun();
  void startNext(const DeviceAddress& address);
  void collect(Job& job, ProgramResult result);
  void finishIfDone();

  EventLoop& loop_;
  Project& project_;
  Devices& devices_;
  BatchOptions options_;
  std::function<void()> finished_;
  Selections selections_;
  std::list<Job> jobs_;
  std::map<DeviceAddress, std::deque<Job*>> waiting_;
  size_t total_ = 0;
  size_t done_ = 0;
  Ticket selecting_;
};

/// One run on devices of its own. It runs the loop until all programs are done.
BatchResult checkPrograms(EventLoop& loop, Project& project, const std::vector<ProgramPtr>& programs,
                          const BatchOptions& options);

}  // namespace oclsp
