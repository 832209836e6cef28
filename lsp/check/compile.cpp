#include "lsp/check/compile.hpp"

#include <algorithm>

#include "base/os/path.hpp"
#include "base/strings.hpp"
#include "driver/log/status.hpp"
#include "lsp/check/coverage/unknown_host_text.hpp"
#include "lsp/check/failures.hpp"
#include "lsp/check/link_symbols.hpp"
#include "lsp/check/requirements/requirements.hpp"
#include "lsp/diagnostics/from_log.hpp"
#include "lsp/preprocess/abridge.hpp"

namespace oclsp {
namespace {

bool isErrorEntry(const LogEntry& entry) {
  return entry.severity == Severity::Error;
}

Task<Verdict> withExplanations(Builder builder, PreparedUnitPtr unit, Verdict verdict) {
  if (builder.program->units.size() == 1 && !builder.program->library)
    promoteUndefinedCalls(verdict.diagnostics, *unit);
  replaceErrorsFromHostText(verdict, *unit);
  warnOfUnknownHostText(verdict.diagnostics, *unit);
  if (!verdict.diagnostics.empty()) {
    const std::vector<DevicePtr> devices = co_await builder.allDevices();
    explainRequirements(verdict.diagnostics, *unit, *builder.device, devices);
  }
  builder.attribute(verdict.diagnostics);
  co_return verdict;
}

/// Takes out the error that `appendStop` causes. Empty if the log does not show that the compiler came to
/// that line at file scope, unless an error of the user's stopped it first.
std::optional<std::vector<LogEntry>> withoutStop(std::vector<LogEntry> entries, size_t stopLine) {
  const auto atStop = [&](const LogEntry& entry) {
    return entry.position.line >= stopLine && !fileNameOf(entry.position.file).starts_with("oclsp_");
  };
  const auto isStop = [&](const LogEntry& entry) {
    return atStop(entry) && isErrorEntry(entry) && contains(entry.message, "array");
  };
  // An error with no position may be a vendor's summary of the appended error itself.
  const auto isAmbiguous = [&](const LogEntry& entry) {
    return atStop(entry) || contains(entry.message, "oclsp_front_end_only") ||
           (isErrorEntry(entry) && entry.position.line == 0);
  };
  const size_t stops = std::erase_if(entries, isStop);
  const bool ended = stops == 1 || (stops == 0 && std::ranges::any_of(entries, isErrorEntry));
  if (!ended || std::ranges::any_of(entries, isAmbiguous)) return std::nullopt;
  return entries;
}

}  // namespace

Task<Verdict> compileWhole(Builder builder, PreparedUnitPtr unit) {
  if (!unit->problem.empty()) co_return unbuildable(*unit);
  const std::vector<PreparedUnitPtr> units{unit};
  const BuildRequest request = builder.requestFor(builder.compileKind(), units);
  const BuildOutcome outcome = co_await builder.run(request);
  const StepResult* step = lastStep(outcome);
  if (step == nullptr) co_return interrupted(builder, outcome, request.kind, units);
  co_return co_await judgeCompile(builder, unit, *step);
}

Task<LinkVerdict> compileEach(Builder builder, std::vector<PreparedUnitPtr> units) {
  LinkVerdict verdict;
  for (const PreparedUnitPtr& unit : units) {
    Verdict compiled = co_await compileWhole(builder, unit);
    verdict.compiles.push_back(std::move(compiled));
  }
  co_return verdict;
}

Task<std::optional<Verdict>> compileFrontEnd(Builder builder, PreparedUnitPtr unit,
                                             std::optional<QuickPass> quick) {
  if (!unit->problem.empty()) co_return std::nullopt;
  PreparedUnit abridged = quick ? quick->abridge() : *unit;
  // After an unclosed brace the stop would not be at file scope, and the compiler ends just as early without.
  const size_t stopLine = quick && quick->endsUnclosed() ? 0 : appendStop(abridged);
  const std::vector<PreparedUnitPtr> units{std::make_shared<const PreparedUnit>(std::move(abridged))};
  const BuildRequest request = builder.requestFor(builder.compileKind(), units);
  const BuildOutcome outcome = co_await builder.run(request);

  const StepResult* step = lastStep(outcome);
  if (step == nullptr) {
    if (quick && std::holds_alternative<Crashed>(outcome.end)) co_return std::nullopt;
    co_return interrupted(builder, outcome, request.kind, std::vector(1, unit));
  }
  const std::optional<std::vector<LogEntry>> entries =
      stopLine > 0 ? withoutStop(parseLog(step->log), stopLine) : parseLog(step->log);
  if (!entries || (stopLine == 0 && std::ranges::none_of(*entries, isErrorEntry))) co_return std::nullopt;
  Verdict verdict;
  verdict.diagnostics = placeEntries(*entries, units, DiagnosticKind::Compile);
  if (quick && !quick->confine(verdict.diagnostics)) co_return std::nullopt;
  verdict = co_await withExplanations(builder, unit, std::move(verdict));
  if (quick) quick->addUnaffected(verdict.diagnostics);
  co_return verdict;
}

Task<Verdict> judgeCompile(Builder builder, PreparedUnitPtr unit, StepResult step) {
  const std::vector<PreparedUnitPtr> units{unit};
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
  noteUnlocatedFailure(verdict, builder.compileKind(), units);
  co_return co_await withExplanations(builder, unit, std::move(verdict));
}

void noteUnlocatedFailure(Verdict& verdict, BuildKind kind, std::vector<PreparedUnitPtr> units) {
  const auto isPlacedError = [](const Diagnostic& diagnostic) {
    return isError(diagnostic) && diagnostic.placed;
  };
  if (hasErrors(verdict.diagnostics) && std::ranges::none_of(verdict.diagnostics, isPlacedError)) {
    verdict.unlocated = {FailureSymptom::Error, kind, std::move(units)};
  }
}

}  // namespace oclsp
