#include "lsp/check/batch/file_reports.hpp"

#include <algorithm>
#include <map>
#include <string_view>

#include <fmt/core.h>

namespace oclsp {
namespace {

std::string reasonIn(const Diagnostic& warning) {
  constexpr std::string_view lead = "not checked: ";
  return warning.message.substr(warning.message.starts_with(lead) ? lead.size() : 0);
}

/// The programs of which `#if` skips every kernel in every build, each with the omission of one kernel.
std::map<SourceId, const Omission*> programsWithAllSkipped(std::span<const UnitCoverage* const> builds,
                                                           const std::map<SourceId, FileCoverage>& files) {
  std::map<SourceId, const Omission*> programs;
  for (const auto& [source, coverage] : files) {
    for (const Omission* omission : coverage.omissions(false)) {
      if (omission->cause != OmissionCause::Condition) continue;
      for (const SourceId& program : omission->warning.programs) programs.try_emplace(program, omission);
    }
  }
  for (const UnitCoverage* build : builds) {
    if (std::ranges::all_of(build->compiled, [](const auto& file) { return file.second.empty(); })) continue;
    for (const auto& [source, kernels] : build->compiled) programs.erase(source);
  }
  return programs;
}

}  // namespace

void reportCoverage(Report& report, std::span<const UnitCoverage* const> builds,
                    const std::set<SourceId>& wantedFiles) {
  using enum OmissionCause;
  std::map<SourceId, FileCoverage> files;
  for (const SourceId& source : wantedFiles) files.try_emplace(source);
  for (const UnitCoverage* build : builds) {
    for (const auto& [source, kernels] : build->compiled) files[source].add(kernels);
    for (const Omission& omission : build->omissions)
      files[omission.warning.location.source.document()].add(omission);
  }
  // Such as a place in a wrapped file that only the host knows, or a crash on one of several devices.
  std::map<SourceId, std::string> otherReasons;
  for (const Diagnostic& diagnostic : report.diagnostics) {
    if (diagnostic.kind == DiagnosticKind::NotChecked)
      otherReasons.try_emplace(diagnostic.location.source.document(), reasonIn(diagnostic));
  }

  const std::map<SourceId, const Omission*> allSkipped = programsWithAllSkipped(builds, files);

  std::vector<FileReport>& reports = report.files.emplace();
  for (const auto& [source, coverage] : files) {
    const bool wanted = wantedFiles.contains(source);
    if (!wanted && !coverage.hasKernels()) continue;
    const std::vector<const Omission*> omissions = coverage.omissions(wanted);
    for (const Omission* omission : omissions) {
      if (omission->cause != Failure) report.diagnostics.push_back(omission->warning);
      if (omission->cause == HostText) report.complete = false;
    }

    FileReport file{.source = source, .uncheckedKernels = coverage.uncheckedKernels()};
    if (!omissions.empty()) {
      file.reason = reasonIn(omissions.front()->warning);
      file.onlyBlockedByErrors =
          std::ranges::all_of(omissions, [](const Omission* each) { return each->cause == EarlierError; });
    } else if (const auto other = otherReasons.find(source); other != otherReasons.end()) {
      file.reason = other->second;
    } else if (allSkipped.contains(source)) {
      const Diagnostic& warning = allSkipped.at(source)->warning;
      file.reason = fmt::format("in {}, {}", warning.location.source.name(), reasonIn(warning));
    } else if (!coverage.wasChecked()) {
      file.reason = "no device built it";
    }
    if (!file.reason.empty())
      file.state =
          coverage.wasChecked() && !allSkipped.contains(source) ? FileState::Partly : FileState::NotChecked;
    reports.push_back(std::move(file));
  }
}

}  // namespace oclsp
