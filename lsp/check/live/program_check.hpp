#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lsp/check/coverage/kernel_coverage.hpp"
#include "lsp/check/live/link_findings.hpp"
#include "lsp/check/live/live_figures.hpp"
#include "lsp/check/live/unit_check.hpp"
#include "lsp/check/live/unit_lints.hpp"
#include "lsp/diagnostics/diagnostic_store.hpp"

namespace oclsp {

/// The latest whole build of one unit on one device.
struct BuildRecord {
  DevicePtr device;
  std::string variant;
  PreparedUnitPtr prepared;
  /// Raw bytes.
  std::string compileLog;
  std::string linkLog;
};

struct ProgramNews {
  /// The units that have a new verdict on their current text.
  std::vector<PreparedUnitPtr> compiled;
  bool linked = false;
  /// The kernels have new figures, with no link that counts.
  bool measured = false;
  bool linted = false;
  bool filesDiffer = false;
};

/// One program on one device: the compiles and lints of its units, and its link.
class ProgramCheck {
 public:
  /// `changed` is called from the loop whenever the diagnostics or `isBusy` may have changed.
  ProgramCheck(Builder builder, DiagnosticStore& store, Pacing pacing,
               std::function<void(ProgramCheck&, const ProgramNews&)> changed);

  const Builder& builder() const { return builder_; }
  DiagnosticProducer& producer() { return producer_; }

  void edited(const SourceId& source, Urgency urgency);
  void recheck();
  /// `source` was written. Links once the units have compiled, if that may say anything new.
  void saved(const SourceId& source);

  bool isBusy() const;
  bool isCurrent() const;
  bool dependsOn(const SourceId& source) const;
  /// Whether the units that take `source` have been compiled as they are now.
  bool isCurrentFor(const SourceId& source) const;

  /// As they are now.
  std::vector<PreparedUnitPtr> preparedUnits();
  /// In all files, for the text as it is now, and with the echoes on `#include` lines.
  const std::vector<Diagnostic>& diagnostics();
  /// For each unit, as of its last verdict. Empty until it has had one.
  const std::vector<UnitCoverage>& coverage();
  std::vector<KernelReport> kernels();
  std::vector<BuildRecord> buildsOf(const SourceId& source) const;

 private:
  void unitChanged(UnitCheck& unit, UnitNews news);
  void lintIfReady();
  void linkIfReady();
  void linkWhole();
  void partLinked(std::optional<LinkVerdict> verdict);
  void measureIfReady();
  bool compiles();
  void linked(const std::vector<PreparedUnitPtr>& units, LinkVerdict verdict);

  Builder builder_;
  DiagnosticProducer producer_;
  std::function<void(ProgramCheck&, const ProgramNews&)> changed_;
  std::deque<UnitCheck> units_;
  /// For each unit.
  std::deque<UnitLints> lints_;
  bool linkWanted_;
  std::optional<LinkFindings> findings_;
  /// Of the edited kernels, until the link of the whole program has ended.
  std::optional<LinkFindings> partFindings_;
  /// What counts as not edited: the units of the last link that ended, or else as they were first compiled.
  std::vector<PreparedUnitPtr> unedited_;
  LiveFigures figures_;
  std::optional<std::vector<Diagnostic>> diagnostics_;
  std::vector<UnitCoverage> coverage_;
  /// What `linking_` is about.
  std::vector<PreparedUnitPtr> beingLinked_;
  Ticket linking_;
};

}  // namespace oclsp
