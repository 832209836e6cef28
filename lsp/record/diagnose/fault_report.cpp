#include "lsp/record/diagnose/fault_report.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/strings.hpp"
#include "driver/log/status.hpp"
#include "lsp/record/diagnose/failed_build.hpp"
#include "lsp/record/diagnose/kernel_faults.hpp"

namespace oclsp {
namespace {

constexpr size_t callersShown = 3;

bool isWorthReporting(const HostFault& fault, const Journal& journal, const ForegroundEnd& end) {
  const CallFault& call = fault.call;
  const bool crashed = !end.crash.empty();
  switch (fault.end) {
    case CallEnd::Succeeded:
      return call.isCertain || (crashed && call.topic != FaultTopic::Build);
    case CallEnd::NeverReturned:
      // A host may well be stopped in a call that takes long.
      return crashed || call.isCertain || call.topic == FaultTopic::Argument;
    case CallEnd::Failed:
      break;
  }
  // The host may be searching for a size, or may have lost a launch.
  if (call.topic == FaultTopic::WorkSize) return true;
  // A source that builds only with other options may be a variant that is broken.
  if (fault.recovered) return call.log && !fault.units.empty() && !refusesOptions({call.status, *call.log});
  const bool onlyListsDevices = call.topic == FaultTopic::NoDevice && journal.foundDevice && !fault.followed;
  return !onlyListsDevices || end.status != 0;
}

FaultExplanation explainKernelName(const HostFault& fault, RunSources& sources) {
  const std::vector<const BuiltSource*> built = sources.built(fault.units);
  const UnknownKernel unknown = unknownKernel(fault.call, built);
  if (built.size() == 1 && unknown.meant != fault.call.kernel) {
    if (const auto defect = defectOf(fault.units.front(), built.front()->main(), fault.call.kernel)) {
      FaultExplanation explanation = explainDefect(*defect, fault.units.front(), sources);
      explanation.cause.insert(0, fmt::format("no kernel is named '{}', because ", fault.call.kernel));
      return explanation;
    }
  }
  FaultExplanation explanation{"unknown-kernel", unknown.cause};
  if (const auto note = definitionNote(unknown.meant, built)) explanation.notes.push_back(*note);
  return explanation;
}

FaultExplanation explainFault(const HostFault& fault, RunSources& sources, const Location& at) {
  const CallFault& call = fault.call;
  FaultExplanation explanation{"failed-call", call.cause};
  switch (call.topic) {
    case FaultTopic::Build:
      if (call.log && call.cause.empty()) return explainBuild(fault, sources, at);
      if (fault.end == CallEnd::NeverReturned)
        return {"build-failed",
                "the driver may have crashed on the source. `oclsp check` builds it apart from the host"};
      if (!call.log) explanation.code = "bad-source";
      break;
    case FaultTopic::KernelName:
      return explainKernelName(fault, sources);
    case FaultTopic::Argument:
    case FaultTopic::WorkSize: {
      const std::vector<const BuiltSource*> built = sources.built(fault.units);
      explanation.code = call.topic == FaultTopic::Argument ? "kernel-arguments" : "work-size";
      if (call.cause.empty()) explanation.cause = argumentCause(fault, built);
      if (const auto note = definitionNote(call.kernel, built)) explanation.notes.push_back(*note);
      break;
    }
    case FaultTopic::NoDevice:
      explanation.code = "no-device";
      break;
    case FaultTopic::Other:
      if (call.cause.empty()) explanation.cause = statusExplanation(call.status);
      break;
  }
  return explanation;
}

std::string openingOf(const HostFault& fault) {
  const CallFault& call = fault.call;
  if (fault.end == CallEnd::NeverReturned) return fmt::format("the host ended inside {}", call.call);
  if (fault.end == CallEnd::Failed)
    return fmt::format("{} failed with {}", call.call, statusLabel(call.status));
  return fmt::format(call.isCertain && !fault.followed
                         ? fmt::runtime("this driver lets {} pass, but it is wrong")
                         : fmt::runtime("{} may be why the host crashed"),
                     call.call);
}

class FaultWriter {
 public:
  explicit FaultWriter(RunSources& sources) : sources_(sources) {}

  void add(const HostFault& fault) {
    const std::vector<Location> lines = sources_.lines().of(fault.call.site, fault.call.call);
    const Location at = lines.empty() ? Location() : lines.front();
    FaultExplanation explanation = explainFault(fault, sources_, at);
    if (explanation.cause.empty()) return;
    const bool isWarning =
        (fault.end == CallEnd::Succeeded && !fault.followed) || fault.call.isHarmless || fault.recovered;
    Diagnostic diagnostic{.kind = DiagnosticKind::Run,
                          .severity = isWarning ? Severity::Warning : Severity::Error,
                          .location = at,
                          .message = printable(openingOf(fault) + ": " + explanation.cause),
                          .notes = std::move(explanation.notes),
                          .code = explanation.code};
    if (fault.recovered)
      diagnostic.notes.push_back(
          {std::nullopt, fault.call.topic == FaultTopic::WorkSize
                             ? "the host later launches it with another size of work-group"
                             : "the host later builds it in another way"});
    if (lines.empty()) diagnostic.notes.push_back({std::nullopt, sources_.lines().advice()});
    for (size_t i = 1; i < std::min(lines.size(), callersShown + 1); ++i)
      diagnostic.notes.push_back({lines[i], "called from here"});
    counts_[keep(std::move(diagnostic))] += fault.count;
    for (Diagnostic& logged : explanation.log) {
      if (isWarning && logged.severity == Severity::Error) logged.severity = Severity::Warning;
      keep(std::move(logged));
    }
  }

  std::vector<Diagnostic> finish() && {
    for (const auto& [index, count] : counts_) diagnostics_[index].message += timesPhrase(count);
    return std::move(diagnostics_);
  }

 private:
  /// Returns its index, or that of an equal one.
  size_t keep(Diagnostic diagnostic) {
    const auto [known, isNew] = indexes_.try_emplace(
        {diagnostic.location.source, diagnostic.location.span, diagnostic.message}, diagnostics_.size());
    if (isNew) diagnostics_.push_back(std::move(diagnostic));
    return known->second;
  }

  RunSources& sources_;
  std::vector<Diagnostic> diagnostics_;
  std::map<std::tuple<SourceId, Span, std::string>, size_t> indexes_;
  std::map<size_t, size_t> counts_;
};

}  // namespace

std::vector<HostFault> faultsToReport(const Journal& journal, const ForegroundEnd& end) {
  std::vector<HostFault> kept;
  for (const HostFault& fault : journal.faults) {
    if (isWorthReporting(fault, journal, end)) kept.push_back(fault);
  }
  // A failure is a better reason for a crash than a call that only looked wrong.
  const auto isProof = [](const HostFault& fault) {
    return fault.end == CallEnd::Failed && !fault.recovered && !fault.call.isHarmless;
  };
  if (std::ranges::any_of(kept, isProof)) {
    std::erase_if(
        kept, [](const HostFault& fault) { return fault.end != CallEnd::Failed && !fault.call.isCertain; });
  } else if (!end.crash.empty()) {
    // A driver that takes a bad argument, or too much local memory, crashes when the kernel starts.
    for (HostFault& fault : kept) {
      const bool asksTooMuch = fault.call.topic == FaultTopic::WorkSize && fault.end == CallEnd::Succeeded;
      fault.followed = fault.followed || fault.call.topic == FaultTopic::Argument || asksTooMuch;
    }
  }
  return kept;
}

std::vector<Diagnostic> describeFaults(std::span<const HostFault> faults, RunSources& sources) {
  sources.lines().prepare(collect(faults, [](const HostFault& fault) { return &fault.call.site; }));
  FaultWriter writer(sources);
  for (const HostFault& fault : faults) writer.add(fault);
  return std::move(writer).finish();
}

std::string timesPhrase(size_t count) {
  return count > 1 ? fmt::format(" ({} times)", count) : "";
}

}  // namespace oclsp
