#include "lsp/check/link.hpp"

#include <algorithm>
#include <tuple>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "driver/log/usage.hpp"
#include "lsp/check/compile.hpp"
#include "lsp/check/coverage/unknown_host_text.hpp"
#include "lsp/check/failures.hpp"
#include "lsp/check/limits/argument_probe.hpp"
#include "lsp/check/limits/limit_checks.hpp"
#include "lsp/check/limits/nvidia_occupancy.hpp"
#include "lsp/check/link_attempt.hpp"
#include "lsp/check/link_symbols.hpp"
#include "lsp/check/siblings.hpp"
#include "lsp/diagnostics/from_log.hpp"
#include "lsp/preprocess/abridge.hpp"
#include "lsp/preprocess/prepare.hpp"

namespace oclsp {
namespace {

constexpr size_t mostSiblings = 4;

/// Warns about the functions that only siblings define, unless the host joins those. It links again with
/// them, since some drivers name only the first function that they miss. What that shows about the siblings
/// themselves is not reported.
Task<LinkAttempt> linkWithSiblings(Builder builder, PreparedUnitPtr unit, LinkAttempt attempt) {
  std::vector<PreparedUnitPtr> units{unit};
  const std::vector<PreparedUnitPtr> alone{unit};
  for (size_t linked = 1; true; linked = units.size()) {
    std::vector<LogEntry> remaining;
    for (const LogEntry& entry : attempt.entries) {
      PreparedUnitPtr sibling;
      if (entry.fault == SymbolFault::Undefined)
        sibling = co_await findSiblingDefining(builder, unit, entry.symbol);
      if (!sibling) {
        remaining.push_back(entry);
        continue;
      }
      const InferredBuildPtr& inferred = builder.program->inferred;
      for (Diagnostic& warning : placeEntries({&entry, 1}, alone, DiagnosticKind::Link)) {
        if (inferred && inferred->evidence->later.contains(sibling->unit.source)) continue;
        pointToSibling(warning, *unit, *sibling);
        attempt.verdict.link.diagnostics.push_back(std::move(warning));
      }
      const auto sourceOf = [](const PreparedUnitPtr& other) { return other->unit.source; };
      if (std::ranges::count(units, sibling->unit.source, sourceOf) == 0) units.push_back(sibling);
    }
    attempt.entries = std::move(remaining);
    if (units.size() == linked || units.size() > mostSiblings + 1 || !attempt.entries.empty())
      co_return attempt;

    const LinkAttempt together = co_await attemptLink(builder, units);
    std::ranges::copy_if(together.entries, std::back_inserter(attempt.entries), [&](const LogEntry& entry) {
      return entry.fault == SymbolFault::Undefined && !unit->occurrences(entry.symbol).empty();
    });
    std::ranges::copy_if(together.kernels, std::back_inserter(attempt.kernels),
                         [&](const KernelFacts& kernel) { return exports(*unit, kernel.name); });
  }
}

/// NVIDIA tells registers and spills only to clBuildProgram, and only with an option of its own. It cuts that
/// report off after 4 KiB, so the kernels that it has told about are left out of a further build.
Task<std::vector<KernelFacts>> withRegisters(Builder builder, PreparedUnitPtr unit,
                                             std::vector<KernelFacts> kernels) {
  const PreparedUnitPtr whole = inlined(*unit);
  const BodyFilter isKnown = [&](const SourceFile& file, const FunctionShape& function) {
    const auto kernel = std::ranges::find(kernels, file.code(function.name), &KernelFacts::name);
    return kernel != kernels.end() && kernel->registers && function.selfContained;
  };
  const auto unknown = [&] {
    return std::ranges::count_if(
        kernels, [](const KernelFacts& kernel) { return !kernel.registers && kernel.unmeasured.empty(); });
  };
  for (auto before = unknown() + 1; unknown() > 0 && unknown() < before;) {
    before = unknown();
    const std::vector<PreparedUnitPtr> rest{
        std::make_shared<const PreparedUnit>(withoutBodies(*whole, isKnown, "", isKnown))};
    BuildRequest request = builder.requestFor(BuildKind::Build, rest);
    request.units.front().options += " -cl-nv-verbose";
    const BuildOutcome outcome = co_await builder.run(request);
    if (const StepResult* step = lastStep(outcome)) addReportedUsage(step->log, kernels);
  }
  co_return kernels;
}

/// One warning serves, since a program's kernels are all left uncreated for the same reason.
void warnOfUnmeasured(std::vector<Diagnostic>& diagnostics, const std::vector<KernelReport>& kernels) {
  const auto first = std::ranges::min_element(kernels, {}, [](const KernelReport& kernel) {
    return std::tie(kernel.location.source, kernel.location.span);
  });
  if (first == kernels.end() || first->facts.unmeasured.empty() || first->facts.creationStatus != 0) return;
  diagnostics.push_back(
      {.kind = DiagnosticKind::Limit,
       .severity = Severity::Warning,
       .location = first->location,
       .message =
           fmt::format("no kernel was created, so there are no figures and the device's limits were not "
                       "tested: {}",
                       first->facts.unmeasured),
       .symbol = first->facts.name});
}

LinkVerdict conclude(const Builder& builder, const std::vector<PreparedUnitPtr>& units, LinkAttempt attempt,
                     UserTypeBytes userTypes) {
  LinkVerdict verdict = std::move(attempt.verdict);
  std::vector<Diagnostic>& diagnostics = verdict.link.diagnostics;
  // The kernel gets a hint in its place.
  if (builder.device->isOffline())
    std::erase_if(attempt.entries, [](const LogEntry& entry) { return reportsSpills(entry.message); });
  std::ranges::move(placeEntries(attempt.entries, units, DiagnosticKind::Link),
                    std::back_inserter(diagnostics));
  for (const PreparedUnitPtr& unit : units) {
    noteInlineDefinitions(diagnostics, *unit);
    replaceErrorsFromHostText(verdict.link, *unit);
  }
  if (std::ranges::none_of(diagnostics, preventsCheck))
    noteUnlocatedFailure(verdict.link, BuildKind::Link, units);

  addReportedUsage(verdict.link.log, attempt.kernels);
  for (KernelFacts& facts : attempt.kernels) {
    const uint64_t userTypeBytes = userTypes[facts.name];
    if (reportsUnusedLocalByte(*builder.device) && facts.localBytes == 1) facts.localBytes = 0;
    if (builder.device->isNvidia()) addNvidiaOccupancy(facts, *builder.device);
    Location location = facts.name.empty() ? units.front()->top() : locateKernel(units, facts.name);
    verdict.kernels.push_back(
        {std::move(facts), std::move(location), builder.device, builder.program->variant});
    std::ranges::move(checkLimits(verdict.kernels.back(), *builder.device, userTypeBytes),
                      std::back_inserter(diagnostics));
  }
  warnOfUnmeasured(diagnostics, verdict.kernels);
  builder.attribute(diagnostics);
  return verdict;
}

/// NVIDIA 580 crashes when it links a program that has no function. Macros may make one, but not without its
/// brace.
bool mayHaveFunction(const PreparedUnit& unit) {
  const auto hasBrace = [](const MacroOption& macro) { return contains(macro.value.value_or(""), "{"); };
  return std::ranges::any_of(unit.unit.macros, hasBrace) ||
         std::ranges::any_of(unit.map.sources, [](const SourcePtr& file) {
           const auto opensMacroBody = [](const TokenRef& token) {
             return token.is("{") && (token.inDirective() || token.previous().is(")"));
           };
           return !file->outline().functions.empty() ||
                  std::ranges::any_of(file->tokens().all(), opensMacroBody);
         });
}

}  // namespace

Task<LinkVerdict> linkProgram(Builder builder, std::vector<PreparedUnitPtr> units, bool countRegisters) {
  Callback<DeviceSelection> probing([&](auto done) { builder.compiler->probeLinker(builder.device, done); });
  const DeviceSelection probed = co_await probing;
  if (probed.devices.empty()) {
    LinkVerdict verdict = co_await compileEach(builder, units);
    verdict.link = interrupted(builder, {.end = Unavailable{probed.error}}, BuildKind::Link, units);
    co_return verdict;
  }
  if (builder.device->traits.compilesSeparately && !probed.devices.front()->traits.compilesSeparately) {
    builder.device = probed.devices.front();
    for (PreparedUnitPtr& unit : units) unit = inlined(*unit);
  }
  if (std::ranges::any_of(units, [](const PreparedUnitPtr& unit) { return !unit->problem.empty(); }) ||
      (units.size() == 1 && !mayHaveFunction(*units.front())))
    co_return co_await compileEach(builder, units);
  LinkAttempt attempt = co_await attemptLink(builder, units);
  if (countRegisters && units.size() == 1 && !attempt.kernels.empty() &&
      builder.device->supports("cl_nv_compiler_options")) {
    attempt.kernels = co_await withRegisters(builder, units.front(), attempt.kernels);
  }
  if (!builder.program->described && !attempt.entries.empty())
    attempt = co_await linkWithSiblings(builder, units.front(), std::move(attempt));
  UserTypeBytes userTypes = co_await measureUserTypes(builder, units, attempt.kernels);
  co_return conclude(builder, units, std::move(attempt), std::move(userTypes));
}

Location locateKernel(std::span<const PreparedUnitPtr> units, const std::string& name) {
  for (const PreparedUnitPtr& unit : units) {
    for (const FunctionSite& site : unit->functions(name)) {
      if (site.isDefinition) return site.name;
    }
  }
  for (const PreparedUnitPtr& unit : units) {
    const std::vector<Location> uses = unit->occurrences(name);
    if (!uses.empty()) return uses.front();
  }
  for (const PreparedUnitPtr& unit : units) {
    if (std::optional<Location> call = macroCallMaking(*unit, name)) return *call;
  }
  return units.front()->top();
}

}  // namespace oclsp
