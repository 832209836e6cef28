#pragma once

#include <functional>
#include <map>
#include <vector>

#include "lsp/check/live/open_checks.hpp"

namespace oclsp {

/// Keeps the warnings about the launches in open host files up to date. It needs no device.
class LaunchChecks {
 public:
  /// `changed` is called from the loop when there are new warnings, or `isBusy` has changed.
  LaunchChecks(EventLoop& loop, Project& project, DiagnosticStore& store, const OpenChecks& openChecks,
               std::function<void()> changed)
      : loop_(loop),
        project_(project),
        store_(store),
        openChecks_(openChecks),
        changed_(std::move(changed)) {}

  /// Any kernel or host may have changed.
  void outdate();
  /// Moves the document's warnings along with its text, so that they stay while they are being renewed.
  void edited(const SourceId& document);
  bool isBusy() const { return pause_.pending() || running_; }

 private:
  using Warnings = std::map<SourceId, std::vector<Diagnostic>>;

  Task<Warnings> checkAll();
  void show(Warnings warnings);

  EventLoop& loop_;
  Project& project_;
  DiagnosticStore& store_;
  const OpenChecks& openChecks_;
  std::function<void()> changed_;
  DiagnosticProducer producer_{store_};
  Warnings shown_;
  /// The texts that were last published.
  std::map<SourceId, TextPtr> judged_;
  Timer pause_{loop_};
  Ticket running_;
};

}  // namespace oclsp
