#include "lsp/check/batch/program_result.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <string_view>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/os/path.hpp"
#include "lsp/check/batch/file_reports.hpp"
#include "lsp/check/bisect.hpp"
#include "lsp/check/compile.hpp"
#include "lsp/check/link.hpp"
#include "lsp/check/linter.hpp"
#include "lsp/check/siblings.hpp"

namespace oclsp {
namespace {

void noteFilesOf(const PreparedUnit& unit, ProgramResult& result) {
  for (const Fragment& fragment : unit.unit.fragments) result.soughtNames.emplace(fragment.source.name());
  for (const Include& include : unit.includes) {
    std::string_view name = include.name;
    for (size_t end = 0; (end = name.find_first_of("/\\")) != std::string_view::npos;
         name.remove_prefix(end + 1))
      result.soughtFolders.emplace(name.substr(0, end));
    result.soughtNames.emplace(name);
  }
  for (const SourcePtr& source : unit.map.sources)
    result.files[source->id().document()] = hashOf(source->text());
}

Task<std::vector<Diagnostic>> lintEach(Builder builder) {
  std::vector<Diagnostic> all;
  if (!builder.lints()) co_return all;
  for (const Unit& unit : builder.program->units) {
    std::vector<Diagnostic> lints = co_await builder.linter->lint(builder, unit);
    for (Diagnostic& lint : lints) lint.programs = {unit.source.document()};
    std::ranges::move(lints, std::back_inserter(all));
  }
  co_return all;
}

size_t hashOfInput(const std::vector<PreparedUnitPtr>& units) {
  std::string input;
  for (const PreparedUnitPtr& unit : units) {
    input += unit->problem;
    for (const SourcePtr& source : unit->map.sources)
      input += fmt::format("\n{} {}", source->id().spelling(), hashOf(source->text()));
    for (const Include& include : unit->includes)
      input += fmt::format("\n{} {}", include.target.spelling(), include.problem);
  }
  return std::hash<std::string>()(input);
}

}  // namespace

bool ProgramResult::differsIn(const SourceId& source, size_t hash) const {
  const auto file = files.find(source);
  return file != files.end() && file->second != hash;
}

bool ProgramResult::mayDependOn(const SourceId& source) const {
  if (files.contains(source)) return false;
  // What a link misses is looked for in the kernel files beside the program.
  const bool mayBeSibling = isSibling(builder.program->units.front().source, source) &&
                            std::ranges::count(diagnostics, DiagnosticKind::Link, &Diagnostic::kind) > 0;
  const auto below = files.lower_bound(source.file() / "");
  return mayBeSibling || soughtNames.contains(source.name()) ||
         (below != files.end() && below->first.file().isWithin(source.file()));
}

bool ProgramResult::hasSameInput() const {
  return hashOfInput(collect(preparers, &UnitPreparer::prepare)) == inputHash;
}

size_t hashOf(const TextPtr& text) {
  return text ? std::hash<std::string_view>()(text->view()) : 0;
}

Task<ProgramResult> checkProgram(Builder builder, bool link, bool resources) {
  ProgramResult result{builder};
  std::vector<PreparedUnitPtr> units;
  for (const Unit& unit : builder.program->units) {
    UnitPreparer preparer(builder, unit);
    PreparedUnitPtr prepared = preparer.prepare();
    prepared = co_await preparer.complete(prepared);
    units.push_back(prepared);
    result.preparers.push_back(std::move(preparer));
  }
  result.inputHash = hashOfInput(units);
  Running<std::vector<Diagnostic>> linting(*builder.loop, lintEach(builder));
  Task<LinkVerdict> building = link ? linkProgram(builder, units, resources) : compileEach(builder, units);
  LinkVerdict verdict = co_await building;

  Verdict linked = co_await bisect(builder, verdict.link);
  for (size_t index = 0; index < units.size(); ++index) {
    const PreparedUnitPtr& unit = units[index];
    Verdict compiled = co_await bisect(builder, verdict.compiles.at(index));
    result.unavailable = result.unavailable || compiled.unavailable || linked.unavailable;
    KernelReachability reachability;
    co_await reachability.ask(builder, unit);
    result.coverage.push_back(
        coverageOf(builder, *unit, reachability.kernelsOf(unit), compiled.diagnostics, linked.diagnostics));
    for (Diagnostic& diagnostic : compiled.diagnostics) diagnostic.programs = {unit->unit.source.document()};
    for (Diagnostic& diagnostic : linked.diagnostics)
      diagnostic.programs.push_back(unit->unit.source.document());
    std::ranges::move(compiled.diagnostics, std::back_inserter(result.diagnostics));
  }
  std::ranges::move(linked.diagnostics, std::back_inserter(result.diagnostics));
  std::vector<Diagnostic> lints = co_await linting;
  std::ranges::move(lints, std::back_inserter(result.diagnostics));
  // A kernel that was not measured has a diagnostic in place of figures.
  std::erase_if(verdict.kernels, [](const KernelReport& kernel) { return !kernel.facts.unmeasured.empty(); });
  if (resources) result.kernels = std::move(verdict.kernels);
  for (const PreparedUnitPtr& unit : units) noteFilesOf(*unit, result);
  co_return result;
}

void addResults(BatchResult& batch, std::span<const ProgramResult* const> results,
                const std::set<SourceId>& wantedFiles) {
  Report& report = batch.report;
  std::vector<const UnitCoverage*> builds;
  for (const ProgramResult* result : results) {
    for (const UnitCoverage& unit : result->coverage) builds.push_back(&unit);
    for (const auto& [source, hash] : result->files) result->builder.addTo(batch.coverage[source]);
    std::ranges::copy(result->diagnostics, std::back_inserter(report.diagnostics));
    std::ranges::copy(result->kernels, std::back_inserter(report.kernels));
  }
  report.files.emplace();
  if (!wantedFiles.empty()) reportCoverage(report, builds, wantedFiles);
  report.complete = report.complete && std::ranges::none_of(report.diagnostics, preventsCheck);
  report.diagnostics = mergeDiagnostics(std::move(report.diagnostics),
                                        [&](const SourceId& document) { return batch.coverage[document]; });
  std::ranges::sort(report.kernels, {}, [](const KernelReport& kernel) {
    return std::tie(kernel.location.source, kernel.location.span, kernel.facts.name, kernel.variant,
                    kernel.device->address);
  });
}

}  // namespace oclsp
