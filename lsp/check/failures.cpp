#include "lsp/check/failures.hpp"

#include <fmt/core.h>

#include "base/os/path.hpp"
#include "driver/log/status.hpp"

namespace oclsp {
namespace {

Diagnostic notChecked(const PreparedUnit& unit, std::string message) {
  return {.kind = DiagnosticKind::NotChecked,
          .location = unit.top(),
          .message = std::move(message),
          .placed = false};
}

Diagnostic refusal(const Builder& builder, const PreparedUnit& unit, const DriverOption& option,
                   const StepResult& step) {
  Diagnostic diagnostic{
      .kind = DiagnosticKind::Settings,
      .location = option.origin.value_or(unit.top()),
      .message = fmt::format(
          "{} refuses the build option '{}', so nothing was checked; remove it, or choose another device",
          builder.device->label(), option.text),
      .placed = option.origin.has_value()};
  if (!option.origin && option.text == "-cl-std=CLC++" && extensionOf(unit.unit.source.name()) == ".clcpp") {
    diagnostic.message = fmt::format(
        "{} cannot compile C++ for OpenCL, so {} was not checked; choose another device, or name the file "
        ".cl if it is OpenCL C",
        builder.device->label(), unit.unit.source.name());
  }
  const std::string said = readableLog(step.log);
  diagnostic.notes.push_back(
      {std::nullopt, said.empty() ? statusName(step.status) : "the driver said: " + said});
  return diagnostic;
}

}  // namespace

Verdict unbuildable(const PreparedUnit& unit) {
  if (unit.problemAt) return {{{.location = *unit.problemAt, .message = unit.problem, .fatal = true}}};
  return {{notChecked(unit, "not checked: " + unit.problem)}};
}

Verdict internalError(const PreparedUnit& unit, const std::string& message) {
  return {
      .diagnostics = {notChecked(
          unit, fmt::format("not checked: oclsp had an internal error ({}); save to try again", message))},
      .unavailable = true};
}

Verdict interrupted(const Builder& builder, const BuildOutcome& outcome, BuildKind kind,
                    std::vector<PreparedUnitPtr> units) {
  const std::string tool =
      fmt::format("the {} of {}", kind == BuildKind::Link ? "linker" : "compiler", builder.device->label());
  const PreparedUnit& unit = *units.front();
  Verdict verdict;
  if (const auto* crashed = std::get_if<Crashed>(&outcome.end)) {
    verdict.diagnostics = {
        notChecked(unit, fmt::format("not checked: {} crashed (it {})", tool, crashed->cause))};
    verdict.log = crashed->lastOutput;
    if (const std::string said = readableLog(verdict.log); !said.empty()) {
      verdict.diagnostics.back().notes.push_back({std::nullopt, "its last output: " + said});
    }
    verdict.unlocated = {FailureSymptom::Crash, kind, std::move(units)};
  } else if (const auto* timedOut = std::get_if<TimedOut>(&outcome.end)) {
    verdict.diagnostics = {notChecked(
        unit,
        fmt::format("not checked: {} timed out after {:g} s; \"timeoutSeconds\" or --timeout gives it longer",
                    tool, std::chrono::duration<double>(timedOut->limit).count()))};
    verdict.unlocated = {FailureSymptom::Hang, kind, std::move(units)};
    verdict.unavailable = true;
  } else {
    const auto* unavailable = std::get_if<Unavailable>(&outcome.end);
    verdict.diagnostics = {notChecked(
        unit, "not checked: " + (unavailable != nullptr ? unavailable->reason : tool + " gave no result"))};
    verdict.unavailable = true;
  }
  builder.attribute(verdict.diagnostics);
  return verdict;
}

Task<std::vector<Diagnostic>> findRefusedOptions(Builder builder, PreparedUnitPtr unit, bool linking) {
  std::vector<DriverOption> suspects = linking ? builder.program->linkOptions : unit->unit.options;
  const size_t singles = suspects.size();
  // Options that pass one by one may still be refused together.
  if (singles > 1) suspects.push_back({joinOptions(suspects), suspects.front().origin});

  std::vector<Diagnostic> refusals;
  for (size_t index = 0; index < suspects.size() && (index < singles || refusals.empty()); ++index) {
    BuildRequest request = builder.requestFor(linking ? BuildKind::Link : builder.compileKind(), {});
    request.units = {emptyKernel(linking ? "" : suspects[index].text)};
    request.linkOptions = linking ? suspects[index].text : "";
    const BuildOutcome outcome = co_await builder.run(request);
    const StepResult* step = lastStep(outcome);
    if (step != nullptr && step->status != 0)
      refusals.push_back(refusal(builder, *unit, suspects[index], *step));
  }
  builder.attribute(refusals);
  co_return refusals;
}

}  // namespace oclsp
