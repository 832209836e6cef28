#include "lsp/cli/report/check_report.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/strings.hpp"
#include "lsp/check/verdict.hpp"

namespace oclsp {

Report checkReport(const CheckInputs& inputs, const BatchResult& result, bool strict) {
  Report report = result.report;
  // An option from the command line is no fault of the file that happened to be built with it.
  for (Diagnostic& diagnostic : report.diagnostics) {
    if (diagnostic.kind == DiagnosticKind::Settings && !diagnostic.placed)
      diagnostic.location = {{}, makeText("")};
  }
  report.diagnostics.insert(report.diagnostics.begin(), inputs.problems.begin(), inputs.problems.end());
  report.programs = inputs.programs;
  report.strings = inputs.strings;

  std::vector<FileReport>& files = *report.files;
  // A file that is left out may still have been compiled, as a part of another. Then that entry is kept.
  std::ranges::copy(inputs.leftOut, std::back_inserter(files));
  std::ranges::stable_sort(files, {}, &FileReport::source);
  files.erase(std::ranges::unique(files, {}, &FileReport::source).begin(), files.end());

  std::set<SourceId> broken;
  for (const Diagnostic& diagnostic : report.diagnostics) {
    if (diagnostic.kind == DiagnosticKind::Compile && diagnostic.severity == Severity::Error)
      broken.insert(diagnostic.location.source.document());
  }
  report.failures.clear();
  for (const FileReport& file : files) {
    if (file.state == FileState::Checked || file.onlyBlockedByErrors) continue;
    const bool whole = file.state == FileState::NotChecked;
    // A shell's wildcard may name a file that the settings exclude. That is harmless if others are checked.
    const bool wasExpected = inputs.named.contains(file.source) || inputs.programs.empty();
    if (strict || (whole && wasExpected && !broken.contains(file.source))) {
      report.failures.push_back(fmt::format("'{}' was {}: {}", file.source.displayFrom(workingDirectory()),
                                            whole ? "not checked" : "only partly checked", file.reason));
    }
  }
  std::ranges::copy(inputs.errors, std::back_inserter(report.failures));
  report.complete = report.complete && report.failures.empty() && !hasErrors(inputs.problems);
  if (!report.complete) std::ranges::copy(result.notices, std::back_inserter(report.failures));
  return report;
}

std::string checkSummary(const Report& report, const std::vector<DevicePtr>& devices) {
  const size_t errors = std::ranges::count(report.diagnostics, Severity::Error, &Diagnostic::severity);
  const size_t warnings = std::ranges::count(report.diagnostics, Severity::Warning, &Diagnostic::severity);
  std::string findings = errors > 0 ? counted(errors, "error") : "no problems";
  if (warnings > 0) findings = (errors > 0 ? findings + " and " : "") + counted(warnings, "warning");
  if (!report.complete) findings = (errors > 0 ? findings + "; " : "") + "not everything could be checked";
  size_t unchecked = 0;
  for (const FileReport& file : *report.files) unchecked += file.uncheckedKernels;
  if (unchecked > 0) findings += "; " + counted(unchecked, "kernel") + " not checked";
  size_t assumed = 0;
  for (const auto& [program, string] : report.strings) assumed += string.assumed.size();
  for (const ProgramPtr& program : report.programs)
    assumed += program->inferred ? program->inferred->assumedMacros().size() : 0;
  if (assumed > 0) findings += "; " + counted(assumed, "value") + " of the host's assumed";
  if (devices.empty())
    return fmt::format("The launches in {}: {}.\n", counted(report.files->size(), "file"), findings);

  return printable(fmt::format("{} on {}: {}.\n", counted(report.programs.size(), "program"),
                               join(collect(devices, &Device::label), ", "), findings));
}

}  // namespace oclsp
