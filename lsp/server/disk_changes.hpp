#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "lsp/server/session.hpp"
#include "protocol/workspace.hpp"

namespace oclsp {

/// Passes on what the client's file watcher reports. A checkout may report thousands of files at once, so
/// this works in short turns, and other messages are handled between them.
class DiskChanges {
 public:
  /// `progressed` is called after each turn.
  DiskChanges(Session& session, std::function<void()> progressed);

  void add(std::vector<protocol::FileEvent> events);
  bool busy() const { return !reported_.empty() || !unchecked_.empty(); }

 private:
  void takeTurn();
  void tellProject(const protocol::Uri& uri);

  Session& session_;
  std::function<void()> progressed_;
  std::deque<protocol::Uri> reported_;
  /// The checks hear of these once the project knows all, so that they never build a half-moved folder.
  std::deque<std::string> unchecked_;
  bool indexedFolderChanged_ = false;
  Timer nextTurn_;
};

}  // namespace oclsp
