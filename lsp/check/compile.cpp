#include "lsp/check/compile.hpp"

#include <algorithm>

#include "base/paths.hpp"
#include "base/strings.hpp"
#include "driver/log/status.hpp"
#include "lsp/check/failures.hpp"
#include "lsp/check/symbols.hpp"
#include "lsp/check/unchecked.hpp"
#include "lsp/diagnostics/from_log.hpp"
#include "lsp/insight/requirements.hpp"
#include "lsp/source/abridge.hpp"

namespace oclsp {
namespace {

bool isErrorEntry(const LogEntry& entry) {
  return entry.severity == Severity::Error;
}

Task<Verdict> explained(Builder builder, AssemblyPtr unit, Verdict verdict) {
  if (builder.program->units.size() == 1 && !builder.program->library)
    promoteUndefinedCalls(verdict.diagnostics, *unit);
  excuseDoubtfulErrors(verdict, *unit);
  warnOfDoubts(verdict.diagnostics, *unit);
  if (!verdict.diagnostics.empty()) {
    const std::vector<DevicePtr> devices = co_await builder.allDevices();
    explainRequirements(verdict.diagnostics, *unit, *builder.device, devices);
  }
  builder.sign(verdict.diagnostics);
  co_return verdict;
}

/// Takes out the error that `appendStop` causes. Empty if the log does not show that the compiler came to
/// that line at file scope, unless `mayStopEarlier` and an error of the user's stopped it first.
std::optional<std::vector<LogEntry>> withoutStop(std::vector<LogEntry> entries, size_t stopLine,
                                                 bool mayStopEarlier) {
  const auto atStop = [&](const LogEntry& entry) {
    return entry.position.line >= stopLine && !fileNameOf(entry.position.file).starts_with("oclsp_");
  };
  const auto isStop = [&](const LogEntry& entry) {
    return atStop(entry) && isErrorEntry(entry) && contains(entry.message, "array");
  };
  // An error with no place may be some vendor's way to sum up the stop itself.
  const auto isDoubtful = [&](const LogEntry& entry) {
    return atStop(entry) || contains(entry.message, "oclsp_front_end_only") ||
           (isErrorEntry(entry) && entry.position.line == 0);
  };
  const size_t stops = std::erase_if(entries, isStop);
  const bool ended =
      stops == 1 || (stops == 0 && mayStopEarlier && std::ranges::any_of(entries, isErrorEntry));
  if (!ended || std::ranges::any_of(entries, isDoubtful)) return std::nullopt;
  return entries;
}

}  // namespace

Task<Verdict> compileWhole(Builder builder, AssemblyPtr unit) {
  if (!unit->problem.empty()) co_return unbuildable(*unit);
  const std::vector<AssemblyPtr> units{unit};
  const BuildRequest request = builder.requestFor(builder.compileKind(), units);
  const BuildOutcome outcome = co_await builder.run(request);
  const StepResult* step = lastStep(outcome);
  if (step == nullptr) co_return interrupted(builder, outcome, request.kind, units);
  co_return co_await judgeCompile(builder, unit, *step);
}

Task<std::optional<Verdict>> compileFrontEnd(Builder builder, AssemblyPtr unit,
                                             std::optional<QuickPass> quick) {
  if (!unit->problem.empty()) co_return std::nullopt;
  Assembly abridged = quick ? quick->abridge(*unit) : *unit;
  const size_t stopLine = appendStop(abridged);
  const std::vector<AssemblyPtr> units{std::make_shared<const Assembly>(std::move(abridged))};
  const BuildRequest request = builder.requestFor(builder.compileKind(), units);
  const BuildOutcome outcome = co_await builder.run(request);

  const StepResult* step = lastStep(outcome);
  if (step == nullptr) {
    if (quick && std::holds_alternative<Crashed>(outcome.end)) co_return std::nullopt;
    co_return interrupted(builder, outcome, request.kind, std::vector(1, unit));
  }
  const std::optional<std::vector<LogEntry>> entries = withoutStop(parseLog(step->log), stopLine, !quick);
  if (!entries) co_return std::nullopt;
  Verdict verdict;
  verdict.diagnostics = placeEntries(*entries, units, DiagnosticKind::Compile);
  if (quick && !quick->confine(verdict.diagnostics)) co_return std::nullopt;
  verdict = co_await explained(builder, unit, std::move(verdict));
  if (quick) quick->addUnaffected(verdict.diagnostics);
  co_return verdict;
}

Task<Verdict> judgeCompile(Builder builder, AssemblyPtr unit, StepResult step) {
  const std::vector<AssemblyPtr> units{unit};
  Verdict verdict;
  verdict.log = step.log;
  if (refusesOptions(step)) {
    verdict.diagnostics = co_await findRefusedOptions(builder, unit, false);
    if (!verdict.diagnostics.empty()) co_return verdict;
  }
  if (step.status == 0 && !builder.device->traits.warnsOnSuccess) {
    // A compile that is stopped at the end of the front end fails, and so keeps its warnings.
    std::optional<Verdict> stopped = co_await compileFrontEnd(builder, unit, std::nullopt);
    if (stopped && !stopped->diagnostics.empty() && !hasErrors(stopped->diagnostics)) co_return *stopped;
  }
  // clBuildProgram links too, and what is undefined in this unit is a matter for the link.
  std::vector<LogEntry> entries =
      builder.compileKind() == BuildKind::Build ? parseLog(step.log) : std::vector<LogEntry>();
  if (std::erase_if(entries, [](const LogEntry& entry) { return entry.fault != SymbolFault::None; }) > 0) {
    verdict.diagnostics = placeEntries(entries, units, DiagnosticKind::Compile);
  } else {
    verdict.diagnostics = diagnoseStep(step, units, DiagnosticKind::Compile);
  }
  noteMystery(verdict, builder.compileKind(), units);
  co_return co_await explained(builder, unit, std::move(verdict));
}

void noteMystery(Verdict& verdict, BuildKind kind, std::vector<AssemblyPtr> units) {
  const auto isPlacedError = [](const Diagnostic& diagnostic) {
    return isError(diagnostic) && diagnostic.placed;
  };
  if (hasErrors(verdict.diagnostics) && std::ranges::none_of(verdict.diagnostics, isPlacedError)) {
    verdict.mystery = {Mystery::Symptom::Error, kind, std::move(units)};
  }
}

}  // namespace oclsp
