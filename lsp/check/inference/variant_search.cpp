#include "lsp/check/inference/variant_search.hpp"

#include <algorithm>
#include <ranges>

#include "base/collect.hpp"
#include "base/limits.hpp"
#include "base/strings.hpp"
#include "lsp/check/coverage/kernel_reachability.hpp"
#include "lsp/check/inference/value_search.hpp"
#include "lsp/workspace/settings/options.hpp"

namespace oclsp {
namespace {

/// Of the ways to reach one kernel.
constexpr size_t mostWaysTried = 2;
/// Variants that reach no further kernel, since each costs a compile at every keystroke.
constexpr size_t mostCallsBuilt = 3;

using KernelNames = std::set<std::string>;

/// Where the workspace has several headers of one name, the host's `-I` may tell which is meant.
void addIncludeDirs(InferredBuild& build, const PreparedUnit& unit, Project& project) {
  for (const Include& include : unit.includes) {
    for (const Path& header : include.target.empty() ? project.filesEndingIn(include.name, unit.unit.source)
                                                     : std::vector<Path>()) {
      const Path folder(header.str().substr(0, header.str().size() - include.name.size() - 1));
      const auto endsIt = [&](std::string_view spelled) {
        spelled.remove_prefix(std::min(spelled.find_first_not_of("./"), spelled.size()));
        return !spelled.empty() &&
               (folder.str() + "/")
                   .ends_with("/" + std::string(spelled) + (spelled.ends_with('/') ? "" : "/"));
      };
      if (header.str().ends_with("/" + include.name) &&
          std::ranges::any_of(build.evidence->includeFolders, endsIt))
        addOnce(build.includeDirs, folder);
    }
  }
}

/// What the host is sure to do. A value that it computes is assumed only where the unit needs one.
Task<InferredBuild> sureBuild(Builder builder, EvidencePtr evidence) {
  InferredBuild build{evidence};
  PreparedUnitPtr unit = co_await prepareFor(builder);
  addIncludeDirs(build, *unit, *builder.project);
  for (const HostSource& source : evidence->sources) {
    const bool isIncluded =
        !source.fragment.source.empty() && unit->fileAt(source.fragment.source) != nullptr;
    if (source.tie >= Tie::Common && !isIncluded) build.leading.push_back(source.fragment);
  }
  for (const HostOption& host : evidence->options | std::views::reverse) {
    const std::vector<DriverOption> versions = versionsFor(host, *builder.device);
    if (host.tie >= Tie::Common && (!versions.empty() || !host.option.text.ends_with('=')))
      build.set(versions.empty() ? host.option : versions.front());
  }
  const Builder joined = builderFor(builder, build);
  if (!build.empty()) unit = co_await prepareFor(joined);
  const MacroUses uses(*unit, *evidence);
  for (const auto& [name, host] : evidence->macros) {
    const bool isExact = host.tie == Tie::Sure && !host.isFirstComputed;
    if (!isExact && (host.tie < Tie::Common || !uses.has(name) || uses.hasOwn(name))) continue;
    const std::vector<MacroOption> values = uses.valuesFor(host);
    if (!values.empty()) build.set(values.front());
  }
  co_return build;
}

/// The kernels of the file itself and of what it includes, but not those of what was put before it.
Task<std::vector<KernelSite>> kernelsIn(Builder builder, Trial trial) {
  KernelReachability reachability;
  const Builder own = builderFor(builder, trial.build);
  co_await reachability.ask(own, trial.unit);
  std::vector<KernelSite> kernels = reachability.kernelsOf(trial.unit);
  std::erase_if(kernels, [&](const KernelSite& kernel) {
    const SourceId& file = trial.unit->map.sources[kernel.definition.source]->id();
    return kernel.skip.disabled || std::ranges::count(trial.build.leading, file, &Fragment::source) > 0;
  });
  co_return kernels;
}

KernelNames reachedAmong(const std::vector<KernelSite>& kernels) {
  KernelNames names;
  for (const KernelSite& kernel : kernels) {
    if (kernel.reached) names.insert(kernel.definition.name);
  }
  return names;
}

std::vector<Switching> waysTo(const KernelSite& kernel, const Trial& trial, const Device& device) {
  const MacroUses uses(*trial.unit, *trial.build.evidence);
  std::vector<Switching> ways = Switches(*trial.unit, trial.build, uses, device).toReach(kernel.skip.guards);
  ways.resize(std::min(ways.size(), mostWaysTried));
  return ways;
}

/// If the host passes the new macros only in other calls, it leaves out what it does not pass there.
InferredBuild variantOf(InferredBuild build, const Switching& way) {
  const auto callsOf = [&](const MacroOption& macro) {
    return build.evidence->macro(bareMacroName(macro.name)).value_or(HostMacro()).calls;
  };
  for (const MacroOption& macro : way) {
    const std::set<size_t> calls = macro.value ? callsOf(macro) : std::set<size_t>();
    std::erase_if(build.macros, [&](const InferredMacro& each) {
      const std::set<size_t> its = callsOf(each.macro);
      return !calls.empty() && !its.empty() && !its.contains(*calls.begin());
    });
  }
  for (const MacroOption& macro : way) build.set(macro);
  build.variant = join(collect(way, variantName), " ");
  return build;
}

/// A build for each further call whose macros, as far as the unit has them, are not those of the first.
std::vector<InferredBuild> otherCallsOf(const Trial& base) {
  const BuildEvidence& evidence = *base.build.evidence;
  const MacroUses uses(*base.unit, evidence);
  const auto usedIn = [&](Switching call) {
    std::erase_if(call, [&](const MacroOption& macro) { return !uses.has(bareMacroName(macro.name)); });
    return call;
  };
  std::vector<Switching> seen;
  std::vector<InferredBuild> builds;
  for (const Switching& call : base.hasFailed ? std::vector<Switching>() : evidence.calls) {
    const Switching used = usedIn(call);
    const bool isFirst = seen.empty();
    if (std::ranges::count(seen, used) > 0 || builds.size() == mostCallsBuilt) continue;
    seen.push_back(used);
    const auto isThere = [&](const MacroOption& macro) {
      return base.build.find(macro.name) != nullptr && base.build.find(macro.name)->macro == macro;
    };
    if (isFirst && std::ranges::all_of(used, isThere)) continue;
    InferredBuild& build = builds.emplace_back(base.build);
    for (const MacroOption& macro : evidence.calls.front()) build.set(MacroOption{macro.name});
    for (const MacroOption& macro : call) build.set(macro);
    build.variant = used.empty() ? "plain" : join(collect(used, variantName), " ");
  }
  return builds;
}

/// Whether the builds leave no error in doubt, and no kernel that another variant could reach.
Task<bool> stillServe(Builder builder, std::vector<InferredBuildPtr> builds) {
  KernelNames reached;
  KernelNames reachable;
  for (const InferredBuildPtr& build : builds) {
    ValueSearch search(builder);
    const InferredBuild copy = *build;
    const Trial trial = co_await search.attempt(copy);
    if (trial.hasFailed || !trial.doubts.empty()) co_return false;
    const std::vector<KernelSite> kernels = co_await kernelsIn(builder, trial);
    reached.merge(reachedAmong(kernels));
    for (const KernelSite& kernel : kernels) {
      if (!kernel.reached && !waysTo(kernel, trial, *builder.device).empty())
        reachable.insert(kernel.definition.name);
    }
  }
  co_return std::ranges::includes(reached, reachable);
}

bool hasSomethingToTry(const InferredBuild& build, const PreparedUnit& unit) {
  const BuildEvidence& evidence = *build.evidence;
  const auto mayBeAdded = [](const HostOption& each) { return each.option.text.starts_with("-cl-std="); };
  return !evidence.sources.empty() || std::ranges::any_of(evidence.options, mayBeAdded) ||
         !MacroUses(unit, evidence).empty();
}

}  // namespace

Task<std::vector<InferredBuildPtr>> findBuilds(Builder builder, EvidencePtr evidence,
                                               std::vector<InferredBuildPtr> before) {
  if (!before.empty() && *before.front()->evidence == *evidence) {
    const bool serve = co_await stillServe(builder, before);
    if (serve) co_return before;
  }
  const InferredBuild start = co_await sureBuild(builder, evidence);
  const Builder starting = builderFor(builder, start);
  const PreparedUnitPtr unit = co_await prepareFor(starting);
  if (!hasSomethingToTry(start, *unit))
    co_return std::vector(1, std::make_shared<const InferredBuild>(start));

  ValueSearch search(builder);
  const Trial base = co_await search.improve(start);
  std::vector<KernelSite> kernels;
  if (!base.hasFailed) kernels = co_await kernelsIn(builder, base);
  KernelNames reached = reachedAmong(kernels);
  std::vector<InferredBuild> builds(1, base.build);
  for (const InferredBuild& build : otherCallsOf(base)) {
    ValueSearch further(builder);
    const Trial trial = co_await further.improve(build);
    const std::vector<KernelSite> its = co_await kernelsIn(builder, trial);
    // The call may be for another kind of device.
    if (trial.hasFailed || !trial.doubts.empty() || trial.lacksFeature || reachedAmong(its).empty()) continue;
    reached.merge(reachedAmong(its));
    builds.push_back(trial.build);
  }
  std::vector<Switching> tried;
  for (const KernelSite& kernel : kernels) {
    const std::string& name = kernel.definition.name;
    for (const Switching& way :
         reached.contains(name) ? std::vector<Switching>() : waysTo(kernel, base, *builder.device)) {
      if (reached.contains(name) || std::ranges::count(tried, way) > 0 ||
          tried.size() == limits::inferredVariants)
        continue;
      tried.push_back(way);
      const InferredBuild build = variantOf(base.build, way);
      ValueSearch further(builder, collect(way, &MacroOption::name));
      const Trial trial = co_await further.improve(build);
      const std::vector<KernelSite> its = co_await kernelsIn(builder, trial);
      const size_t known = reached.size();
      if (!trial.hasFailed) reached.merge(reachedAmong(its));
      if (reached.size() > known) builds.push_back(trial.build);
    }
  }
  // No host builds a file in a way that leaves it without kernels.
  if (builds.size() > 1 && reachedAmong(kernels).empty()) builds.erase(builds.begin());
  if (builds.front().variant.empty() || builds.size() == 1)
    builds.front().variant = builds.size() > 1 ? "default" : "";
  co_return collect(builds,
                    [](const InferredBuild& build) { return std::make_shared<const InferredBuild>(build); });
}

}  // namespace oclsp
