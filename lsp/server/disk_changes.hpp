#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "lsp/check/live/live_checks.hpp"
#include "lsp/workspace/project.hpp"
#include "protocol/workspace.hpp"

namespace oclsp {

/// Passes on what the client's file watcher reports. A checkout may report thousands of files at once, so
/// this works in short turns, and other messages are handled between them.
class DiskChanges {
 public:
  /// `progressed` is called after each turn, and is told whether a change can matter to a program.
  DiskChanges(EventLoop& loop, Project& project, LiveChecks& checks, std::function<void(bool)> progressed)
      : project_(project), checks_(checks), progressed_(std::move(progressed)), nextTurn_(loop) {}

  void add(std::vector<protocol::FileEvent> events);
  bool busy() const { return !reported_.empty() || !unchecked_.empty(); }

 private:
  void takeTurn();
  void tellProject(const protocol::Uri& uri);

  Project& project_;
  LiveChecks& checks_;
  std::function<void(bool)> progressed_;
  std::deque<protocol::Uri> reported_;
  /// The checks hear of these once the project knows all, so that they never build a half-moved folder.
  std::deque<Path> unchecked_;
  bool indexedFolderChanged_ = false;
  Timer nextTurn_;
};

}  // namespace oclsp
