#pragma once

#include <optional>
#include <string>

#include "lsp/check/live/live_checks.hpp"
#include "lsp/server/client.hpp"

namespace oclsp {

/// Sends `oclsp/status`, and work-done progress for building that lasts long enough to be noticed.
class StatusReporter {
 public:
  StatusReporter(EventLoop& loop, const Client& client, std::function<void()> cancelWorkspaceCheck);

  void report(CheckStatus status);
  /// While set, the state is "building" whatever the checks say: there is work that they have not been given.
  void setWorkHeld(bool held);

 private:
  void send();
  void beginProgress();
  void sendProgress(const char* kind) const;
  void endProgress();

  const Client& client_;
  CheckStatus latest_;
  bool workHeld_ = false;
  std::optional<CheckStatus> sent_;

  Timer progressDelay_;
  unsigned tokens_ = 0;
  /// Of the progress that was asked for since building began, if any.
  std::string token_;
  bool progressShown_ = false;
  /// Whether that progress is the workspace check's, which has a count and can be cancelled.
  bool aboutWorkspace_ = false;
};

}  // namespace oclsp
