#include "lsp/check/inference/value_search.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/limits.hpp"
#include "base/os/console.hpp"
#include "base/os/process.hpp"
#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/check/compile.hpp"
#include "lsp/check/coverage/other_vendor.hpp"
#include "lsp/check/coverage/template_fields.hpp"
#include "lsp/check/unit_preparer.hpp"
#include "lsp/diagnostics/messages.hpp"
#include "lsp/diagnostics/token_span.hpp"

namespace oclsp {
namespace {

/// Rounds of adding what is lacking, each of which may show more.
constexpr size_t mostFillRounds = 8;

/// All but those with the one value that the host is sure to pass.
std::vector<std::string> openMacrosOf(const InferredBuild& build) {
  std::vector<std::string> names;
  for (const InferredMacro& each : build.macros) {
    const std::string name = bareMacroName(each.macro.name);
    const HostMacro host = build.evidence->macro(name).value_or(HostMacro());
    if (each.isAssumed || (host.tie != Tie::Sure && (host.isComputed || host.values.size() > 1)))
      names.push_back(name);
  }
  return names;
}

/// In the host's order if that is known, and otherwise right before the file that needs it.
void addLeading(InferredBuild& build, const Fragment& source, const SourceId& user) {
  const std::vector<HostSource>& known = build.evidence->sources;
  const auto placeOf = [&](const Fragment& fragment) {
    return std::ranges::find(known, fragment, &HostSource::fragment);
  };
  const auto isLater = [&](const Fragment& other) {
    return other.source == user || (placeOf(source)->comesBefore && placeOf(other) > placeOf(source));
  };
  if (std::ranges::count(build.leading, source) == 0)
    build.leading.insert(std::ranges::find_if(build.leading, isLater), source);
}

/// With OCLSP_TRACE set, each trial gets a line on standard error.
void traceTrial(const Trial& trial) {
  static const bool tracing = environmentVariable("OCLSP_TRACE").has_value();
  if (!tracing) return;
  std::vector<std::string> names;
  for (const Doubt& doubt : trial.doubts) {
    if (!doubt.name.empty()) addOnce(names, doubt.name);
  }
  complain(fmt::format("tried {} after {} with{}: {}, {} in doubt ({})", trial.unit->unit.source.name(),
                       counted(trial.build.leading.size(), "source"), " " + trial.unit->source.options,
                       counted(trial.errors, "error"), trial.doubts.size(), shortList(names)));
}

/// None if the host is sure to pass one.
std::vector<DriverOption> otherVersionsFor(const InferredBuild& build, const Device& device) {
  std::vector<DriverOption> versions;
  for (const HostOption& host : build.evidence->options) {
    if (host.tie == Tie::Sure && host.option.text.starts_with("-cl-std=C")) return {};
    for (const DriverOption& version : versionsFor(host, device)) {
      if (std::ranges::count(versions, version.text, &DriverOption::text) +
              std::ranges::count(build.options, version.text, &DriverOption::text) ==
          0)
        versions.push_back(version);
    }
  }
  return versions;
}

bool isTypeValue(const MacroOption& macro) {
  return isTypeWord(macro.value.value_or(""));
}

}  // namespace

std::tuple<bool, size_t, size_t> Trial::cost() const {
  std::set<std::string> lacking;
  for (const Doubt& doubt : doubts) {
    if (doubt.kind <= DoubtKind::Switch) lacking.insert(doubt.name);
  }
  return {hasFailed, lacking.size(), doubts.size()};
}

Builder builderFor(Builder builder, const InferredBuild& build) {
  builder.program = builder.project->configuration().programWith(
      builder.program->units.front().source, std::make_shared<const InferredBuild>(build));
  return builder;
}

Task<PreparedUnitPtr> prepareFor(Builder builder) {
  UnitPreparer preparer(builder, builder.program->units.front());
  const PreparedUnitPtr first = preparer.prepare();
  co_return co_await preparer.complete(first);
}

std::vector<DriverOption> versionsFor(const HostOption& host, const Device& device) {
  if (!host.option.text.starts_with("-cl-std=")) return {};
  if (!host.option.text.ends_with('=')) return {host.option};
  std::vector<DriverOption> versions;
  for (const int version : device.languageVersions()) {
    if (version >= 120 && version <= 300)
      versions.insert(versions.begin(), {"-cl-std=CL" + versionName(version), host.option.origin});
  }
  return versions;
}

Task<Trial> ValueSearch::attempt(InferredBuild build) {
  tried_.push_back(build);
  const Builder builder = builderFor(builder_, build);
  Trial trial{std::move(build)};
  trial.unit = co_await prepareFor(builder);
  const std::optional<QuickPass> whole;
  std::optional<Verdict> verdict = co_await compileFrontEnd(builder, trial.unit, whole);
  if (!verdict) verdict = co_await compileWhole(builder, trial.unit);

  std::vector<Diagnostic>& errors = verdict->diagnostics;
  trial.hasFailed = std::ranges::any_of(errors, preventsCheck);
  takeTemplateErrors(errors, *trial.unit);
  const std::optional<VendorNeed> need = takeVendorErrors(errors, *trial.unit, *builder.device);
  std::erase_if(errors, [](const Diagnostic& each) { return !isError(each); });
  trial.errors = errors.size();
  trial.lacksFeature = need || std::ranges::any_of(errors, needsWhatDeviceLacks);
  trial.mayNeedVersion = std::ranges::any_of(errors, [](const Diagnostic& error) {
    return isAboutUnknownName(error)
               ? builtins::find(quotedName(error.message)) != nullptr || !error.notes.empty()
               : !isAboutArgumentCount(error);
  });
  if (!trial.unit->problem.empty()) co_return trial;
  DoubtFinder finder(builder, *trial.unit, trial.build, openMacrosOf(trial.build));
  std::vector<std::optional<Doubt>> doubts = finder.doubtsAbout(errors);
  // The host may keep code for another vendor away from this device.
  if (need) doubts.push_back(finder.aboutBranch(need->error));
  trial.errors += need && doubts.back() ? 1 : 0;
  for (std::optional<Doubt>& doubt : doubts) {
    if (doubt) trial.doubts.push_back(std::move(*doubt));
  }
  traceTrial(trial);
  co_return trial;
}

bool ValueSearch::isNew(const InferredBuild& build) const {
  return tried_.size() < limits::inferenceCompiles && std::ranges::count(tried_, build) == 0;
}

bool ValueSearch::apply(InferredBuild& build, const Switching& switching) const {
  if (std::ranges::any_of(switching, [&](const MacroOption& macro) {
        return std::ranges::count(pinned_, bareMacroName(macro.name)) > 0;
      }))
    return false;
  for (const MacroOption& macro : switching) build.set(macro);
  return true;
}

/// Adds the first choice for all that is lacking. A macro that was `switched` once is not switched again.
bool ValueSearch::fill(InferredBuild& build, const Trial& trial, std::set<std::string>& switched) const {
  const MacroUses uses(*trial.unit, *build.evidence);
  for (const Doubt& doubt : trial.doubts) {
    const std::optional<HostMacro> host =
        doubt.kind == DoubtKind::Lacks ? build.evidence->macro(doubt.name) : std::nullopt;
    const std::vector<MacroOption> values =
        host && build.find(doubt.name) == nullptr ? uses.valuesFor(*host) : std::vector<MacroOption>();
    if (!values.empty()) apply(build, {values.front()});
    if (doubt.kind == DoubtKind::Join) addLeading(build, doubt.source, doubt.in);
  }
  // What was just added may decide the branches, and one switch may cure many names.
  if (build != trial.build) return true;
  const auto isFresh = [&](const MacroOption& macro) { return !switched.contains(macro.name); };
  for (const Doubt& doubt : trial.doubts) {
    for (const Switching& switching : doubt.switchings) {
      if (!std::ranges::all_of(switching, isFresh) || !apply(build, switching)) continue;
      for (const MacroOption& macro : switching) switched.insert(macro.name);
      return true;
    }
  }
  return false;
}

Task<Trial> ValueSearch::complete(InferredBuild build) {
  std::set<std::string> switched;
  Trial last = co_await attempt(build);
  Trial best = last;
  for (size_t round = 0;
       round < mostFillRounds && !last.hasFailed && fill(build, last, switched) && isNew(build); ++round) {
    last = co_await attempt(build);
    if (last.cost() <= best.cost()) best = last;
  }
  co_return best;
}

/// The builds that differ in one thing that an error points to. Each suspect has a turn before any has a
/// second.
std::vector<InferredBuild> ValueSearch::neighboursOf(const Trial& trial) const {
  const InferredBuild& build = trial.build;
  const MacroUses uses(*trial.unit, *build.evidence);
  std::vector<std::vector<Switching>> suspects;
  std::vector<InferredBuild> neighbours;
  std::set<std::string> seen;
  const auto suspect = [&](const std::string& name) {
    const std::optional<HostMacro> host = build.evidence->macro(name);
    if (!host || !seen.insert(name).second) return;
    std::vector<Switching>& values = suspects.emplace_back();
    for (const MacroOption& value : uses.valuesFor(*host)) {
      if (build.find(name) == nullptr || build.find(name)->macro != value) values.push_back({value});
    }
  };
  bool doubtsValue = false;
  for (const Doubt& doubt : trial.doubts) {
    if (doubt.kind == DoubtKind::Switch && seen.insert(" " + doubt.name).second)
      suspects.push_back(doubt.switchings);
    if (doubt.kind == DoubtKind::Value) suspect(doubt.name);
    if (doubt.kind == DoubtKind::Clash) std::erase(neighbours.emplace_back(build).leading, doubt.source);
    doubtsValue = doubtsValue || doubt.kind == DoubtKind::Value;
  }
  // An error names one macro, but it may take all the types, or the value that chose its branch.
  std::vector<Switching> together(2);
  for (const std::string& name : doubtsValue ? openMacrosOf(build) : std::vector<std::string>()) {
    suspect(name);
    if (!isTypeValue(build.find(name)->macro) || !build.evidence->macro(name)->isComputed) continue;
    together[0].push_back({name, "int"});
    together[1].push_back({name, "float2"});
  }
  if (together[0].size() > 1) suspects.insert(suspects.begin() + 1, together);

  const size_t direct = std::min<size_t>(suspects.size(), 2);
  for (size_t turn = 0, added = 1; added > 0 || turn < 4; ++turn) {
    added = 0;
    for (size_t index = 0; index < suspects.size(); ++index) {
      // The first suspects have a head start.
      const size_t rank = index < direct ? turn : turn - 2;
      if (rank >= suspects[index].size()) continue;
      ++added;
      if (!apply(neighbours.emplace_back(build), suspects[index][rank])) neighbours.pop_back();
    }
  }
  return neighbours;
}

Task<Trial> ValueSearch::improve(InferredBuild start) {
  Trial best = co_await complete(start);
  for (const DriverOption& version : otherVersionsFor(start, *builder_.device)) {
    InferredBuild build = best.build;
    build.set(version);
    if (!best.mayNeedVersion || !isNew(build)) break;
    Trial next = co_await complete(build);
    if (std::pair(next.hasFailed, next.errors) < std::pair(best.hasFailed, best.errors))
      best = std::move(next);
  }
  for (bool hasImproved = true; std::exchange(hasImproved, false) && !best.hasFailed;) {
    for (const InferredBuild& build : neighboursOf(best)) {
      if (!isNew(build)) continue;
      Trial next = co_await complete(build);
      // A change that trades errors which it may have caused for others is none for the better.
      hasImproved = next.cost() < best.cost() &&
                    next.errors - next.doubts.size() <=
                        best.errors - best.doubts.size() + (std::get<1>(best.cost()) > 0 ? next.errors : 0);
      if (!hasImproved) continue;
      best = std::move(next);
      break;
    }
  }
  co_return best;
}

}  // namespace oclsp
