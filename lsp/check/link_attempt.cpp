#include "lsp/check/link_attempt.hpp"

#include <algorithm>
#include <set>

#include "base/strings.hpp"
#include "driver/log/status.hpp"
#include "lsp/check/compile.hpp"
#include "lsp/check/failures.hpp"
#include "lsp/check/link_symbols.hpp"
#include "lsp/diagnostics/from_log.hpp"
#include "lsp/preprocess/prepare.hpp"

namespace oclsp {
namespace {

using Entries = std::vector<LogEntry>;

bool hasErrorEntry(const Entries& entries) {
  return std::ranges::any_of(entries,
                             [](const LogEntry& entry) { return entry.severity == Severity::Error; });
}

bool namesFault(const LogEntry& entry) {
  return entry.fault != SymbolFault::None;
}

/// Leaves out what the compiler said about a line, which the unit's own verdict has.
Entries linkEntries(std::string_view log) {
  Entries entries = parseLog(log);
  std::erase_if(entries, [](const LogEntry& entry) {
    return entry.position.line > 0 && entry.severity != Severity::Error;
  });
  return entries;
}

/// Joins what building each unit by itself said, and drops the undefined functions that another unit has.
Entries acrossUnits(const std::vector<Entries>& byUnit, const std::vector<PreparedUnitPtr>& units,
                    bool library) {
  const auto provides = [&](size_t unit, const std::string& function) {
    // A unit that does more than declare the function, and does not miss it, must get it from a macro.
    const bool misses = std::ranges::find(byUnit[unit], function, &LogEntry::symbol) != byUnit[unit].end();
    const std::vector<FunctionSite> sites = units[unit]->functions(function);
    return exports(*units[unit], function) ||
           (!misses && std::ranges::none_of(sites, &FunctionSite::isLocal) &&
            units[unit]->occurrences(function).size() > sites.size());
  };
  Entries joined;
  std::set<std::string> said;
  for (const Entries& entries : byUnit) {
    for (const LogEntry& entry : entries) {
      bool excused = library && entry.fault == SymbolFault::Undefined;
      for (size_t unit = 0; units.size() > 1 && unit < units.size() && entry.fault == SymbolFault::Undefined;
           ++unit) {
        excused = excused || provides(unit, entry.symbol);
      }
      if (!excused && said.insert(entry.message).second) joined.push_back(entry);
    }
  }
  return joined;
}

void append(Entries& entries, Entries more) {
  std::ranges::move(more, std::back_inserter(entries));
}

void addOption(std::string& options, std::string_view option) {
  options.append(options.empty() ? "" : " ").append(option);
}

/// A driver has to describe a kernel's arguments only under this option.
void askForArguments(BuildRequest& request, const Device& device) {
  if (versionIn(device.text("CL_DEVICE_VERSION")) < 120) return;
  constexpr std::string_view option = "-cl-kernel-arg-info";
  for (UnitSource& unit : request.units) addOption(unit.options, option);
  // PoCL 3.1 and 7.1 look for it among the link options, where the standard does not allow it.
  if (request.kind == BuildKind::Link && shortPlatformName(device.platform) == "PoCL")
    addOption(request.linkOptions, option);
}

/// Intel's GPU runtime and clvk generate code in the link, and under its options alone.
bool linkForgetsCompileOptions(const Device& device) {
  return device.platform == "clvk" ||
         (device.platform.starts_with("Intel(R) OpenCL") && contains(device.platform, "Graphics"));
}

/// A request that creates and measures the same kernels as the host would get.
BuildRequest measuringRequest(const Builder& builder, BuildKind kind,
                              const std::vector<PreparedUnitPtr>& units, bool withArguments) {
  BuildRequest request = builder.requestFor(kind, units);
  request.measureKernels = true;
  request.trusted = builder.program->trusted;
  // One unit with no link options stands for clBuildProgram, whose options hold for both steps.
  const bool isPlainBuild = units.size() == 1 && request.linkOptions.empty() && !request.library;
  if (kind == BuildKind::Link && isPlainBuild && linkForgetsCompileOptions(*builder.device))
    request.linkOptions = request.units.front().options;
  if (withArguments) askForArguments(request, *builder.device);
  return request;
}

/// PoCL and NVIDIA keep no log of a failed clLinkProgram, but clBuildProgram has one.
Task<Entries> investigate(Builder builder, std::vector<PreparedUnitPtr> units, std::string* log) {
  std::vector<Entries> byUnit;
  for (const PreparedUnitPtr& unit : units) {
    const std::vector<PreparedUnitPtr> whole{inlined(*unit)};
    const BuildRequest request = builder.requestFor(BuildKind::Build, whole);
    const BuildOutcome outcome = co_await builder.run(request);
    const StepResult* step = lastStep(outcome);
    byUnit.push_back(step != nullptr ? linkEntries(step->log) : Entries());
    if (step != nullptr) *log += step->log;
    for (LogEntry& entry : byUnit.back()) entry.position = {};
  }
  Entries entries = acrossUnits(byUnit, units, builder.program->library);
  append(entries, duplicateFunctions(units, false));
  // NVIDIA names only the first function that it misses, which another unit may have.
  if (!hasErrorEntry(entries) && !builder.program->library) append(entries, undefinedFunctions(units));
  if (!hasErrorEntry(entries)) append(entries, duplicateFunctions(units, true));
  co_return entries;
}

/// A device that cannot link builds each unit by itself.
Task<LinkAttempt> buildApart(Builder builder, std::vector<PreparedUnitPtr> units, bool withArguments) {
  LinkAttempt attempt;
  std::vector<Entries> byUnit;
  for (const PreparedUnitPtr& unit : units) {
    const std::vector<PreparedUnitPtr> alone{unit};
    const BuildRequest request = measuringRequest(builder, BuildKind::Build, alone, withArguments);
    const BuildOutcome outcome = co_await builder.run(request);
    const StepResult* step = lastStep(outcome);
    if (step == nullptr) {
      attempt.verdict.compiles.push_back(interrupted(builder, outcome, BuildKind::Build, alone));
      byUnit.emplace_back();
      continue;
    }
    Verdict compiled = co_await judgeCompile(builder, unit, *step);
    attempt.verdict.compiles.push_back(std::move(compiled));
    byUnit.push_back(parseLog(step->log));
    std::erase_if(byUnit.back(), std::not_fn(namesFault));
    std::ranges::copy(std::get<Finished>(outcome.end).kernels, std::back_inserter(attempt.kernels));
  }
  if (std::ranges::none_of(attempt.verdict.compiles, hasErrors, &Verdict::diagnostics)) {
    attempt.entries = acrossUnits(byUnit, units, builder.program->library);
    append(attempt.entries, duplicateFunctions(units, false));
  }
  co_return attempt;
}

/// Fills in the attempt for a link that ran, or died running.
Task<LinkAttempt> judgeLink(Builder builder, std::vector<PreparedUnitPtr> units, BuildOutcome outcome,
                            LinkAttempt attempt) {
  Verdict& verdict = attempt.verdict.link;
  const auto* finished = std::get_if<Finished>(&outcome.end);
  if (finished == nullptr || !finished->link) {
    // Oclgrind 21.10 prints a duplicate function and calls exit(1).
    if (const auto* crashed = std::get_if<Crashed>(&outcome.end))
      attempt.entries = parseLog(crashed->lastOutput);
    std::erase_if(attempt.entries, std::not_fn(namesFault));
    if (attempt.entries.empty()) verdict = interrupted(builder, outcome, BuildKind::Link, units);
    co_return attempt;
  }
  const StepResult& step = *finished->link;
  verdict.log = step.log;
  attempt.kernels = finished->kernels;
  attempt.entries = linkEntries(step.log);
  if (step.status == 0) co_return attempt;

  if (refusesOptions(step) || (!hasErrorEntry(attempt.entries) && !builder.program->linkOptions.empty())) {
    verdict.diagnostics = co_await findRefusedOptions(builder, units.front(), true);
  }
  if (!verdict.diagnostics.empty()) {
    attempt.entries.clear();
    co_return attempt;
  }
  if (!hasErrorEntry(attempt.entries)) attempt.entries = co_await investigate(builder, units, &verdict.log);
  if (!hasErrorEntry(attempt.entries)) verdict.diagnostics = diagnoseStep(step, units, DiagnosticKind::Link);
  co_return attempt;
}

Task<LinkAttempt> linkOnce(Builder builder, std::vector<PreparedUnitPtr> units, bool withArguments) {
  if (!builder.device->traits.compilesSeparately)
    co_return co_await buildApart(builder, units, withArguments);
  const BuildRequest request = measuringRequest(builder, BuildKind::Link, units, withArguments);
  const BuildOutcome outcome = co_await builder.run(request);

  LinkAttempt attempt;
  std::vector<Verdict>& compiles = attempt.verdict.compiles;
  for (size_t index = 0; index < units.size(); ++index) {
    Verdict compiled;
    if (index < outcome.compiles.size()) {
      compiled = co_await judgeCompile(builder, units[index], outcome.compiles[index]);
    } else if (index == outcome.compiles.size() && !std::holds_alternative<Finished>(outcome.end)) {
      compiled = interrupted(builder, outcome, BuildKind::Compile, std::vector(1, units[index]));
    } else {
      compiled = co_await compileWhole(builder, units[index]);
    }
    compiles.push_back(std::move(compiled));
  }
  if (std::ranges::any_of(compiles, hasErrors, &Verdict::diagnostics)) co_return attempt;
  co_return co_await judgeLink(builder, units, outcome, std::move(attempt));
}

/// Whether it failed with an error that has neither a position nor the name of a function.
bool failedObscurely(const LinkAttempt& attempt) {
  const auto isObscure = [](const Verdict& verdict) {
    return verdict.unlocated ? verdict.unlocated->symptom != FailureSymptom::Hang : false;
  };
  const auto isPlainError = [](const Diagnostic& found) { return isError(found) && !preventsCheck(found); };
  return isObscure(attempt.verdict.link) || std::ranges::any_of(attempt.verdict.compiles, isObscure) ||
         std::ranges::any_of(attempt.verdict.link.diagnostics, isPlainError) ||
         (hasErrorEntry(attempt.entries) && std::ranges::none_of(attempt.entries, namesFault));
}

}  // namespace

Task<LinkAttempt> attemptLink(Builder builder, std::vector<PreparedUnitPtr> units) {
  LinkAttempt attempt = co_await linkOnce(builder, units, true);
  // Only the user's exact options may give an error. With -cl-kernel-arg-info, NVIDIA 580 writes invalid PTX
  // for a kernel that has no arguments.
  if (failedObscurely(attempt)) attempt = co_await linkOnce(builder, units, false);
  co_return attempt;
}

}  // namespace oclsp
