#include "lsp/check/live/workspace_summary.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/strings.hpp"

namespace oclsp {

WorkspaceSummary summarize(const CheckInputs& inputs, const BatchResult& result) {
  const auto count = [&](Severity severity) -> size_t {
    return std::ranges::count(result.report.diagnostics, severity, &Diagnostic::severity) +
           std::ranges::count(inputs.problems, severity, &Diagnostic::severity);
  };
  WorkspaceSummary summary{
      .complete = result.report.complete && !inputs.programs.empty() && !hasErrors(inputs.problems),
      .programs = inputs.programs.size(),
      .errors = count(Severity::Error),
      .warnings = count(Severity::Warning)};

  std::vector<std::string> counts;
  if (summary.errors > 0) counts.push_back(counted(summary.errors, "error"));
  if (summary.warnings > 0) counts.push_back(counted(summary.warnings, "warning"));
  const std::string findings = join(counts, " and ");
  std::vector<std::string> sentences{
      summary.complete
          ? fmt::format("Checked {}: {}.", counted(summary.programs, "program"),
                        counts.empty() ? "no problems" : findings)
          : fmt::format("Not everything could be checked{}.", counts.empty() ? "" : ": " + findings)};

  sentences.insert(sentences.end(), result.notices.begin(), result.notices.end());
  sentences.insert(sentences.end(), inputs.skipped.begin(), inputs.skipped.end());
  // One folder of several may well have no kernels.
  if (inputs.programs.empty()) sentences.insert(sentences.end(), inputs.errors.begin(), inputs.errors.end());
  for (const Diagnostic& problem : inputs.problems) {
    if (!problem.placed) sentences.push_back(problem.message);
  }
  for (std::string& sentence : sentences) {
    if (!sentence.ends_with('.')) sentence += '.';
  }
  summary.message = printable(join(sentences, " "));
  return summary;
}

}  // namespace oclsp
