#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lsp/check/kernel_coverage.hpp"
#include "lsp/live/link_findings.hpp"
#include "lsp/live/live_checks.hpp"
#include "lsp/live/unit_check.hpp"

namespace oclsp {

/// One program on one device: the compiles of its units, and its link.
class ProgramCheck {
 public:
  struct News {
    /// The units that have a new verdict on their current text.
    std::vector<AssemblyPtr> compiled;
    bool linked = false;
    bool filesDiffer = false;
  };

  /// `changed` is called from the loop whenever the diagnostics or `isBusy` may have changed.
  ProgramCheck(Builder builder, std::function<void(ProgramCheck&, const News&)> changed);
  ProgramCheck(const ProgramCheck&) = delete;

  const Builder& builder() const { return builder_; }

  void edited(const std::string& path, Urgency urgency);
  void recheck();
  /// `path` was written. Links once the units have compiled, if that may say anything new.
  void saved(const std::string& path);

  bool isBusy() const;
  bool isCurrent() const;
  bool dependsOn(const std::string& path) const;
  /// Whether the units that take `path` have been compiled as they are now.
  bool isCurrentFor(const std::string& path) const;

  /// As they are now.
  std::vector<AssemblyPtr> assemblies();
  /// In all files, for the text as it is now, and with the echoes on `#include` lines.
  const std::vector<Diagnostic>& diagnostics();
  /// For each unit, as of its last verdict. Empty until it has had one.
  const std::vector<UnitCoverage>& coverage();
  std::vector<KernelReport> kernels();
  std::vector<BuildRecord> buildsOf(const std::string& path) const;

 private:
  void unitChanged(UnitCheck& unit, UnitCheck::News news);
  void linkIfReady();
  void linked(const std::vector<AssemblyPtr>& units, LinkVerdict verdict);

  Builder builder_;
  std::function<void(ProgramCheck&, const News&)> changed_;
  std::deque<UnitCheck> units_;
  bool linkWanted_;
  std::optional<LinkFindings> findings_;
  std::optional<std::vector<Diagnostic>> diagnostics_;
  std::vector<UnitCoverage> coverage_;
  /// What `linking_` is about.
  std::vector<AssemblyPtr> beingLinked_;
  Ticket linking_;
};

}  // namespace oclsp
