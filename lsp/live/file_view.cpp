#include "lsp/live/file_view.hpp"

#include <algorithm>
#include <iterator>
#include <optional>

#include <fmt/core.h>

#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/check/coverage.hpp"
#include "lsp/check/kernel_coverage.hpp"
#include "lsp/diagnostics/token_span.hpp"

namespace oclsp {
namespace {

std::string placeOf(const Location& location) {
  return fmt::format("{}:{}", fileNameOf(location.path),
                     location.text->positionOf(location.span.begin, ColumnUnit::Byte).line + 1);
}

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
  const std::string where = cause.placed ? placeOf(cause.location) + ": " : "";
  return pointerTo(cause, top, DiagnosticKind::NotChecked, "not checked: " + where + cause.message);
}

/// A bracket that a header leaves open is an error only in the text that follows it.
std::optional<Diagnostic> leftOpen(ProgramCheck& check, const Location& top) {
  const std::vector<Diagnostic>& found = check.diagnostics();
  for (const AssemblyPtr& unit : check.assemblies()) {
    const SourceFile* file = unit->fileAt(top.path);
    if (file == nullptr || file->outline().balanced || !unit->reads(top.path)) continue;
    const auto error = std::ranges::find_if(
        found, [](const Diagnostic& each) { return isError(each) && each.kind == DiagnosticKind::Compile; });
    const bool saysSo = std::ranges::any_of(found, [](const Diagnostic& each) {
      return contains(each.message, "expected '}'") || contains(each.message, "expected ')'");
    });
    const SourceFile* after = saysSo && error != found.end() ? unit->fileAt(error->location.path) : nullptr;
    if (after == nullptr || !after->outline().balanced ||
        readingOrder(*unit, error->location.path, error->location.span.begin) <
            readingOrder(*unit, top.path, 0)) {
      continue;
    }
    const Location end{top.path, top.text, tokenSpan(*top.text, top.text->size())};
    Diagnostic pointer =
        pointerTo(*error, end, DiagnosticKind::InHeader,
                  fmt::format("a bracket is still open at the end of this file; then, in {}: {}",
                              placeOf(error->location), error->message));
    pointer.severity = Severity::Error;
    return pointer;
  }
  return std::nullopt;
}

/// Marks the open file `top.path` for the errors elsewhere that it would otherwise seem to have no part in.
void addPointers(std::vector<Diagnostic>& shown, ProgramCheck& check, const Location& top,
                 const Roster& roster) {
  if (!hasErrors(check.diagnostics())) return;
  if (std::optional<Diagnostic> pointer = leftOpen(check, top)) shown.push_back(std::move(*pointer));
  for (const Diagnostic& error : check.diagnostics()) {
    if (!isError(error) || error.location.path == top.path || error.kind == DiagnosticKind::InHeader)
      continue;
    const auto stopsBefore = [&](const AssemblyPtr& unit) {
      return unit->reads(top.path) && unit->reads(error.location.path) &&
             readingOrder(*unit, error.location.path, error.location.span.begin) <
                 readingOrder(*unit, top.path, 0);
    };
    const auto isExpansion = [&](const Note& note) {
      return note.location && note.location->path == top.path && contains(note.message, "expanded from");
    };
    // A crash that was traced to a header has its echo on the kernel's `#include` line.
    const bool echoed = error.placed && error.kind == DiagnosticKind::NotChecked &&
                        check.builder().program->units.front().path == top.path;
    if (echoed) continue;
    if (preventsCheck(error) || (error.fatal && std::ranges::any_of(check.assemblies(), stopsBefore))) {
      shown.push_back(notChecked(error, top));
    } else if (const auto note = std::ranges::find_if(error.notes, isExpansion);
               note != error.notes.end() && roster.find(error.location.path) == nullptr) {
      shown.push_back(
          pointerTo(error, *note->location, DiagnosticKind::InHeader,
                    fmt::format("where {} uses this macro: {}", placeOf(error.location), error.message)));
    }
  }
}

/// Warnings for what no device and no variant has checked in the file.
std::vector<Diagnostic> omissionsIn(const std::string& path, const Roster& roster) {
  const Roster::OpenFile* open = roster.find(path);
  FileCoverage file;
  for (const CheckPtr& check : roster.checks()) {
    if (!check->dependsOn(path)) continue;
    const bool isOwn = open != nullptr && std::ranges::count(open->checks, check) > 0;
    for (const UnitCoverage& unit : check->coverage()) {
      // A slower device may yet compile what the first one skips.
      if (isOwn && unit.compiled.empty() && unit.omissions.empty() && !check->isCurrent()) return {};
      if (const auto kernels = unit.compiled.find(path); kernels != unit.compiled.end())
        file.add(kernels->second);
      for (const Omission& omission : unit.omissions) {
        // `addPointers` tells of failures and of errors elsewhere.
        const bool hasPointer =
            omission.cause == Omission::Cause::Failure || omission.cause == Omission::Cause::EarlierError;
        if (omission.warning.location.path == path && !hasPointer && check->isCurrentFor(path))
          file.add(omission);
      }
    }
  }
  std::vector<Diagnostic> warnings;
  for (const Omission* omission : file.omissions(open != nullptr)) warnings.push_back(omission->warning);
  return warnings;
}

/// Empty if some device could check the file.
std::string obstacleTo(const Roster::OpenFile& file) {
  if (const auto mistake = std::ranges::find_if(file.problems, isError); mistake != file.problems.end())
    return mistake->placed ? placeOf(mistake->location) + ": " + mistake->message : mistake->message;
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

std::vector<Diagnostic> diagnosticsIn(const std::string& path, const Roster& roster, Project& project) {
  std::vector<Diagnostic> shown;
  CoverageMap coverage;
  const auto isHere = [&](const Diagnostic& diagnostic) { return diagnostic.location.path == path; };
  for (const CheckPtr& check : roster.checks()) {
    const bool depends = check->dependsOn(path);
    if (!depends && !isSettingsFile(path)) continue;
    std::ranges::copy_if(check->diagnostics(), std::back_inserter(shown), isHere);
    coverage.add(check->builder(), path);
  }
  for (const auto& [open, file] : roster.files())
    std::ranges::copy_if(file.problems, std::back_inserter(shown), isHere);

  if (const Roster::OpenFile* file = roster.find(path); file != nullptr && !file->programs.empty()) {
    const Location top = topOf(path, project.textOf(path));
    for (const CheckPtr& check : file->checks) addPointers(shown, *check, top, roster);
    if (const auto mistake = std::ranges::find_if(file->problems, isError); mistake != file->problems.end())
      shown.push_back(notChecked(*mistake, top));
    if (!file->noDevice.empty())
      shown.push_back(notChecked({.message = file->noDevice, .placed = false}, top));
  }
  std::ranges::move(omissionsIn(path, roster), std::back_inserter(shown));
  return coverage.merge(std::move(shown));
}

bool isReadyToShow(const std::string& path, const Roster& roster) {
  const Roster::OpenFile* file = roster.find(path);
  if (file != nullptr && !file->placed) return false;
  std::vector<CheckPtr> checks;
  if (file != nullptr && !file->programs.empty()) {
    checks = file->checks;
  } else {
    std::ranges::copy_if(roster.checks(), std::back_inserter(checks),
                         [&](const CheckPtr& check) { return check->dependsOn(path); });
  }
  // The variants of one device are shown together, or a squiggle of one would flicker with each edit.
  const auto deviceIsDone = [&](const CheckPtr& one) {
    return std::ranges::all_of(checks, [&](const CheckPtr& other) {
      return other->builder().device->address != one->builder().device->address || other->isCurrentFor(path);
    });
  };
  return checks.empty() || std::ranges::any_of(checks, deviceIsDone);
}

std::string obstacleIn(const Roster& roster) {
  std::string obstacle;
  for (const auto& [path, file] : roster.files()) {
    if (file.programs.empty()) continue;
    obstacle = obstacleTo(file);
    if (obstacle.empty()) break;
  }
  return obstacle;
}

}  // namespace oclsp
