#include "lsp/check/program_result.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <string_view>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "base/paths.hpp"
#include "lsp/check/bisect.hpp"
#include "lsp/check/compile.hpp"
#include "lsp/check/file_reports.hpp"
#include "lsp/check/link.hpp"

namespace oclsp {
namespace {

void noteFilesOf(const Assembly& unit, ProgramResult& result) {
  for (const Fragment& fragment : unit.unit.fragments) result.soughtNames.emplace(fileNameOf(fragment.path));
  for (const Include& include : unit.includes) {
    std::string_view name = include.name;
    for (size_t end = 0; (end = name.find_first_of("/\\")) != std::string_view::npos;
         name.remove_prefix(end + 1))
      result.soughtFolders.emplace(name.substr(0, end));
    result.soughtNames.emplace(name);
  }
  for (const SourcePtr& source : unit.map.sources) result.files[source->path()] = hashOf(source->text());
}

size_t hashOfInput(const std::vector<AssemblyPtr>& units) {
  std::string input;
  for (const AssemblyPtr& unit : units) {
    input += unit->problem;
    for (const SourcePtr& source : unit->map.sources)
      input += fmt::format("\n{} {}", source->path(), hashOf(source->text()));
    for (const Include& include : unit->includes)
      input += fmt::format("\n{} {}", include.target, include.problem);
  }
  return std::hash<std::string>()(input);
}

}  // namespace

bool ProgramResult::differsIn(const std::string& path, size_t hash) const {
  const auto file = files.find(path);
  return file != files.end() && file->second != hash;
}

bool ProgramResult::mayDependOn(const std::string& path) const {
  if (files.contains(path)) return false;
  // What a link misses is looked for in the kernel files beside the program.
  const bool mayBeSibling = hasKernelExtension(path) &&
                            parentOf(path) == parentOf(builder.program->units.front().path) &&
                            std::ranges::count(diagnostics, DiagnosticKind::Link, &Diagnostic::kind) > 0;
  const auto below = files.lower_bound(path + "/");
  return mayBeSibling || soughtNames.contains(fileNameOf(path)) ||
         (below != files.end() && isWithin(below->first, path));
}

bool ProgramResult::hasSameInput() const {
  std::vector<AssemblyPtr> units;
  std::ranges::transform(assemblers, std::back_inserter(units), &Assembler::assemble);
  return hashOfInput(units) == inputHash;
}

size_t hashOf(const TextPtr& text) {
  return text ? std::hash<std::string_view>()(text->view()) : 0;
}

Task<ProgramResult> checkProgram(Builder builder, bool link, bool resources) {
  ProgramResult result{builder};
  std::vector<AssemblyPtr> units;
  for (const Unit& unit : builder.program->units) {
    Assembler assembler(builder, unit);
    AssemblyPtr assembly = assembler.assemble();
    assembly = co_await assembler.complete(assembly);
    units.push_back(assembly);
    result.assemblers.push_back(std::move(assembler));
  }
  result.inputHash = hashOfInput(units);
  LinkVerdict verdict;
  if (link) {
    verdict = co_await linkProgram(builder, units, resources);
  } else {
    for (const AssemblyPtr& unit : units) {
      Verdict compiled = co_await compileWhole(builder, unit);
      verdict.compiles.push_back(std::move(compiled));
    }
  }

  Verdict linked = co_await bisect(builder, verdict.link);
  for (size_t index = 0; index < units.size(); ++index) {
    const AssemblyPtr& unit = units[index];
    Verdict compiled = co_await bisect(builder, verdict.compiles.at(index));
    result.unavailable = result.unavailable || compiled.unavailable || linked.unavailable;
    KernelCensus census;
    co_await census.ask(builder, unit);
    result.coverage.push_back(
        coverageOf(builder, *unit, census.kernelsOf(unit), compiled.diagnostics, linked.diagnostics));
    for (Diagnostic& diagnostic : compiled.diagnostics) diagnostic.programs = {unit->unit.path};
    for (Diagnostic& diagnostic : linked.diagnostics) diagnostic.programs.push_back(unit->unit.path);
    std::ranges::move(compiled.diagnostics, std::back_inserter(result.diagnostics));
  }
  std::ranges::move(linked.diagnostics, std::back_inserter(result.diagnostics));
  // A diagnostic speaks for the kernels that have no figures.
  std::erase_if(verdict.kernels, [](const KernelReport& kernel) { return !kernel.facts.unmeasured.empty(); });
  if (resources) result.kernels = std::move(verdict.kernels);
  for (const AssemblyPtr& unit : units) noteFilesOf(*unit, result);
  co_return result;
}

void addResults(BatchResult& batch, std::span<const ProgramResult* const> results,
                const std::set<std::string>& wantedFiles) {
  Report& report = batch.report;
  std::vector<const UnitCoverage*> builds;
  for (const ProgramResult* result : results) {
    for (const UnitCoverage& unit : result->coverage) builds.push_back(&unit);
    for (const auto& [path, hash] : result->files) batch.coverage.add(result->builder, path);
    std::ranges::copy(result->diagnostics, std::back_inserter(report.diagnostics));
    std::ranges::copy(result->kernels, std::back_inserter(report.kernels));
  }
  report.files.emplace();
  if (!wantedFiles.empty()) reportCoverage(report, builds, wantedFiles);
  report.complete = report.complete && std::ranges::none_of(report.diagnostics, preventsCheck);
  report.diagnostics = batch.coverage.merge(std::move(report.diagnostics));
  std::ranges::sort(report.kernels, {}, [](const KernelReport& kernel) {
    return std::tie(kernel.location.path, kernel.location.span, kernel.facts.name, kernel.variant,
                    kernel.device->address);
  });
}

}  // namespace oclsp
