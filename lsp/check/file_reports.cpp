#include "lsp/check/file_reports.hpp"

#include <algorithm>
#include <map>
#include <string_view>

#include <fmt/core.h>

#include "base/paths.hpp"

namespace oclsp {
namespace {

std::string reasonIn(const Diagnostic& warning) {
  constexpr std::string_view lead = "not checked: ";
  return warning.message.substr(warning.message.starts_with(lead) ? lead.size() : 0);
}

/// For each file that is built and brings no kernel to any compiler, a warning about one that `#if` skips.
std::map<std::string, const Omission*> programsWithAllSkipped(
    std::span<const UnitCoverage* const> builds, const std::map<std::string, FileCoverage>& files) {
  std::map<std::string, const Omission*> programs;
  for (const auto& [path, coverage] : files) {
    for (const Omission* omission : coverage.omissions(false)) {
      if (omission->cause != Omission::Cause::Condition) continue;
      for (const std::string& program : omission->warning.programs) programs.try_emplace(program, omission);
    }
  }
  for (const UnitCoverage* build : builds) {
    if (std::ranges::all_of(build->compiled, [](const auto& file) { return file.second.empty(); })) continue;
    for (const auto& [path, kernels] : build->compiled) programs.erase(path);
  }
  return programs;
}

}  // namespace

void reportCoverage(Report& report, std::span<const UnitCoverage* const> builds,
                    const std::set<std::string>& wantedFiles) {
  using enum Omission::Cause;
  std::map<std::string, FileCoverage> files;
  for (const std::string& path : wantedFiles) files.try_emplace(path);
  for (const UnitCoverage* build : builds) {
    for (const auto& [path, kernels] : build->compiled) files[path].add(kernels);
    for (const Omission& omission : build->omissions) files[omission.warning.location.path].add(omission);
  }
  // Such as a place in a wrapped file that only the host knows, or a crash on one of several devices.
  std::map<std::string, std::string> otherReasons;
  for (const Diagnostic& diagnostic : report.diagnostics) {
    if (diagnostic.kind == DiagnosticKind::NotChecked)
      otherReasons.try_emplace(diagnostic.location.path, reasonIn(diagnostic));
  }

  const std::map<std::string, const Omission*> allSkipped = programsWithAllSkipped(builds, files);

  std::vector<FileReport>& reports = report.files.emplace();
  for (const auto& [path, coverage] : files) {
    const bool wanted = wantedFiles.contains(path);
    if (!wanted && !coverage.hasKernels()) continue;
    const std::vector<const Omission*> omissions = coverage.omissions(wanted);
    for (const Omission* omission : omissions) {
      if (omission->cause != Failure) report.diagnostics.push_back(omission->warning);
      if (omission->cause == HostText) report.complete = false;
    }

    FileReport file{.path = path, .uncheckedKernels = coverage.uncheckedKernels()};
    if (!omissions.empty()) {
      file.reason = reasonIn(omissions.front()->warning);
      file.awaitsMending =
          std::ranges::all_of(omissions, [](const Omission* each) { return each->cause == EarlierError; });
    } else if (const auto other = otherReasons.find(path); other != otherReasons.end()) {
      file.reason = other->second;
    } else if (allSkipped.contains(path)) {
      const Diagnostic& warning = allSkipped.at(path)->warning;
      file.reason = fmt::format("in {}, {}", fileNameOf(warning.location.path), reasonIn(warning));
    } else if (!coverage.wasChecked()) {
      file.reason = "no device built it";
    }
    if (!file.reason.empty())
      file.state = coverage.wasChecked() && !allSkipped.contains(path) ? FileReport::State::Partly
                                                                       : FileReport::State::NotChecked;
    reports.push_back(std::move(file));
  }
}

}  // namespace oclsp
