#include "lsp/check/live/file_view.hpp"

#include <algorithm>
#include <iterator>
#include <optional>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/check/coverage/kernel_coverage.hpp"
#include "lsp/check/coverage/kernel_macro.hpp"
#include "lsp/preprocess/reading_order.hpp"

namespace oclsp {
namespace {

void addThoseIn(const SourceId& document, const std::vector<Diagnostic>& all,
                std::vector<Diagnostic>& shown) {
  std::ranges::copy_if(all, std::back_inserter(shown),
                       [&](const Diagnostic& each) { return each.location.source.document() == document; });
}

/// A warning at `at` that refers to an error elsewhere.
Diagnostic pointerTo(const Diagnostic& cause, Location at, DiagnosticKind kind, std::string message) {
  Diagnostic pointer{.kind = kind,
                     .severity = Severity::Warning,
                     .location = std::move(at),
                     .message = std::move(message),
                     .devices = cause.devices,
                     .variants = cause.variants};
  if (cause.placed) pointer.notes.push_back({cause.location, "the cause is here"});
  return pointer;
}

Diagnostic notChecked(const Diagnostic& cause, const Location& top) {
  if (cause.kind == DiagnosticKind::NotChecked) return pointerTo(cause, top, cause.kind, cause.message);
  const std::string where = cause.placed ? cause.location.fileAndLine() + ": " : "";
  return pointerTo(cause, top, DiagnosticKind::NotChecked, "not checked: " + where + cause.message);
}

bool comesBefore(const Location& place, const SourceId& file, const PreparedUnit& unit) {
  const ReadingOrder order(unit);
  return order.first(place) < order.first(file, 0);
}

/// A bracket that a header leaves open is an error only in the text that follows it.
std::optional<Diagnostic> leftOpen(ProgramCheck& check, const Location& top) {
  const std::vector<Diagnostic>& found = check.diagnostics();
  for (const PreparedUnitPtr& unit : check.preparedUnits()) {
    const SourceFile* file = unit->fileAt(top.source);
    if (file == nullptr || file->outline().balanced || !unit->reads(top.source)) continue;
    const auto error = std::ranges::find_if(
        found, [](const Diagnostic& each) { return isError(each) && each.kind == DiagnosticKind::Compile; });
    const bool saysSo = std::ranges::any_of(found, [](const Diagnostic& each) {
      return contains(each.message, "expected '}'") || contains(each.message, "expected ')'");
    });
    const SourceFile* after = saysSo && error != found.end() ? unit->fileAt(error->location.source) : nullptr;
    if (after == nullptr || !after->outline().balanced || comesBefore(error->location, top.source, *unit)) {
      continue;
    }
    const Location end = file->locate(file->tokens().all().back().span);
    Diagnostic pointer =
        pointerTo(*error, end, DiagnosticKind::InHeader,
                  fmt::format("a bracket is still open at the end of this file; then, in {}: {}",
                              error->location.fileAndLine(), error->message));
    pointer.severity = Severity::Error;
    return pointer;
  }
  return std::nullopt;
}

/// Marks the open file `top.source` for the errors elsewhere that it would otherwise seem to have no part in.
void addPointers(std::vector<Diagnostic>& shown, ProgramCheck& check, const Location& top,
                 const OpenChecks& openChecks) {
  if (std::optional<Diagnostic> pointer = leftOpen(check, top)) shown.push_back(std::move(*pointer));
  for (const Diagnostic& error : check.diagnostics()) {
    if (!isError(error) || error.location.source.document() == top.source ||
        error.kind == DiagnosticKind::InHeader)
      continue;
    const auto stopsBefore = [&](const PreparedUnitPtr& unit) {
      return unit->reads(top.source) && unit->reads(error.location.source) &&
             comesBefore(error.location, top.source, *unit);
    };
    const auto isExpansion = [&](const Note& note) {
      return note.location && note.location->source == top.source && contains(note.message, "expanded from");
    };
    // A crash that was traced to a header has its echo on the kernel's `#include` line.
    const bool echoed = error.placed && error.kind == DiagnosticKind::NotChecked &&
                        check.builder().program->units.front().source == top.source;
    if (echoed) continue;
    if (preventsCheck(error) || (error.fatal && std::ranges::any_of(check.preparedUnits(), stopsBefore))) {
      shown.push_back(notChecked(error, top));
    } else if (const auto note = std::ranges::find_if(error.notes, isExpansion);
               note != error.notes.end() && openChecks.find(error.location.source) == nullptr) {
      shown.push_back(pointerTo(
          error, *note->location, DiagnosticKind::InHeader,
          fmt::format("where {} uses this macro: {}", error.location.fileAndLine(), error.message)));
    }
  }
}

/// Empty if some device could check the file.
std::string obstacleTo(const OpenFile& file) {
  if (const auto mistake = std::ranges::find_if(file.problems, isError); mistake != file.problems.end())
    return mistake->placed ? mistake->location.fileAndLine() + ": " + mistake->message : mistake->message;
  std::string obstacle = file.noDevice;
  for (const CheckPtr& check : file.checks) {
    const std::vector<Diagnostic>& found = check->diagnostics();
    const auto failure = std::ranges::find_if(found, preventsCheck);
    if (failure == found.end()) return {};
    obstacle = failure->message;
  }
  return obstacle;
}

}  // namespace

std::vector<Diagnostic> programDiagnosticsIn(const SourceId& source, ProgramCheck& check,
                                             const OpenChecks& openChecks) {
  std::vector<Diagnostic> shown;
  addThoseIn(source, check.diagnostics(), shown);
  const OpenFile* file = openChecks.find(source);
  if (file != nullptr && file->isCheckedBy(check) && hasErrors(check.diagnostics()))
    addPointers(shown, check, topOf(source, check.builder().project->textOf(source)), openChecks);
  return shown;
}

std::vector<Diagnostic> settingsProblemsIn(const SourceId& source, const OpenChecks& openChecks,
                                           Project& project) {
  std::vector<Diagnostic> shown;
  for (const auto& [open, file] : openChecks.files()) addThoseIn(source, file.problems, shown);
  const OpenFile* file = openChecks.find(source);
  if (file == nullptr || file->programs.empty()) return shown;
  const Location top = topOf(source, project.textOf(source));
  if (const auto mistake = std::ranges::find_if(file->problems, isError); mistake != file->problems.end())
    shown.push_back(notChecked(*mistake, top));
  if (!file->noDevice.empty()) shown.push_back(notChecked({.message = file->noDevice, .placed = false}, top));
  return shown;
}

std::vector<Diagnostic> omissionsIn(const SourceId& source, const OpenChecks& openChecks, Project& project) {
  const OpenFile* open = openChecks.find(source);
  if (open != nullptr && open->resolved && open->programs.empty()) {
    if (const auto gap = kernelMacroGapIn(source, project)) return {gap->warning};
  }
  FileCoverage file;
  for (const CheckPtr& check : openChecks.checks()) {
    if (!check->dependsOn(source)) continue;
    const bool isOwn = open != nullptr && open->isCheckedBy(*check);
    for (const UnitCoverage& unit : check->coverage()) {
      // A slower device may yet compile what the first one skips.
      if (isOwn && unit.compiled.empty() && unit.omissions.empty() && !check->isCurrent()) return {};
      if (const auto kernels = unit.compiled.find(source); kernels != unit.compiled.end())
        file.add(kernels->second);
      for (const Omission& omission : unit.omissions) {
        // `addPointers` tells of failures and of errors elsewhere.
        const bool hasPointer =
            omission.cause == OmissionCause::Failure || omission.cause == OmissionCause::EarlierError;
        if (omission.warning.location.source.document() == source && !hasPointer &&
            check->isCurrentFor(source))
          file.add(omission);
      }
    }
  }
  std::vector<Diagnostic> warnings;
  for (const Omission* omission : file.omissions(open != nullptr)) warnings.push_back(omission->warning);
  return warnings;
}

bool isReadyToShow(const SourceId& source, const OpenChecks& openChecks) {
  const OpenFile* file = openChecks.find(source);
  if (file != nullptr && !file->resolved) return false;
  std::vector<CheckPtr> checks;
  if (file != nullptr && !file->programs.empty()) {
    checks = file->checks;
  } else {
    std::ranges::copy_if(openChecks.checks(), std::back_inserter(checks),
                         [&](const CheckPtr& check) { return check->dependsOn(source); });
  }
  const auto mayBeFalse = [](const CheckPtr& check) { return hasErrors(check->diagnostics()); };
  if (file != nullptr && file->isProvisional && std::ranges::any_of(checks, mayBeFalse)) return false;
  // The variants of one device are shown together, or a squiggle of one would flicker with each edit.
  const auto deviceIsDone = [&](const CheckPtr& one) {
    return std::ranges::all_of(checks, [&](const CheckPtr& other) {
      return other->builder().device->address != one->builder().device->address ||
             other->isCurrentFor(source);
    });
  };
  return checks.empty() || std::ranges::any_of(checks, deviceIsDone);
}

std::string obstacleIn(const OpenChecks& openChecks) {
  std::string obstacle;
  for (const auto& [source, file] : openChecks.files()) {
    if (file.programs.empty()) continue;
    obstacle = obstacleTo(file);
    if (obstacle.empty()) break;
  }
  return obstacle;
}

}  // namespace oclsp
