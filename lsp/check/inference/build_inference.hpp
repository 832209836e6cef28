// Works out in the background how kernel files are built, and gives the results to the project's
// configuration. A result stays until a file that it rests on is written.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "lsp/check/builder.hpp"

namespace oclsp {

class BuildInference {
 public:
  /// `jobs` is how many builds the compiler runs at once.
  BuildInference(EventLoop& loop, Project& project, Compiler& compiler, unsigned jobs)
      : loop_(loop), project_(project), compiler_(compiler), jobs_(jobs) {}

  /// Is called from the loop when a file has been worked out, with whether its builds have changed.
  std::function<void(bool differs)> onLearned;

  /// Whether each program through which the source is checked has been worked out, if only for older files.
  /// Starts the work that is missing or outdated.
  bool isSettled(const SourceId& source, Urgency urgency);
  /// Waits until none of that is missing or outdated.
  Task<bool> settle(std::vector<SourceId> sources, UserCount users);
  bool isBusy() const { return running_ > 0 || !queue_.empty(); }
  size_t filesLeft() const { return running_ + queue_.size(); }
  /// Withdraws the work that has not begun.
  void cancelBackground();

  /// The file was saved, or has changed on disk. Tell the project first.
  void written(const SourceId& file);
  /// Whether writing the file may change some result.
  bool mayRestOn(const SourceId& file) const;
  void outdateAll();

 private:
  struct Subject {
    /// What the last search began with. The program is null until one has.
    ProgramPtr program;
    size_t hostChanges = 0;
    std::vector<Fragment> usual;
    /// One of its `files` was written since.
    bool wasWritten = false;

    bool isKnown = false;
    std::vector<InferredBuildPtr> builds;
    std::set<SourceId> files;
    /// It includes a file that was not found, which any new file may be.
    bool lacksInclude = false;
    bool isQueued = false;
    Ticket search;
    std::vector<std::function<void(bool)>> waiting;
  };

  std::vector<SourceId> subjectsOf(const SourceId& source, UserCount users);
  bool isCurrent(const SourceId& source, const Subject& subject);
  /// Returns whether it is being worked out.
  bool want(const SourceId& source, Urgency urgency);
  void start(const SourceId& source, Urgency urgency);
  Task<std::vector<InferredBuildPtr>> search(Builder builder, std::vector<InferredBuildPtr> before,
                                             bool isUnchanged);
  void finish(const SourceId& source, std::vector<InferredBuildPtr> builds);

  EventLoop& loop_;
  Project& project_;
  Compiler& compiler_;
  unsigned jobs_;
  std::map<SourceId, Subject> subjects_;
  std::deque<SourceId> queue_;
  size_t running_ = 0;
};

}  // namespace oclsp
