#include "lsp/diagnostics/symbol_sites.hpp"

#include <algorithm>
#include <iterator>
#include <vector>

#include "base/strings.hpp"
#include "lsp/diagnostics/token_span.hpp"

namespace oclsp {
namespace {

using Units = std::span<const PreparedUnitPtr>;

std::vector<FunctionSite> functionsIn(Units units, std::string_view name) {
  std::vector<FunctionSite> sites;
  for (const PreparedUnitPtr& unit : units)
    std::ranges::move(unit->functions(name), std::back_inserter(sites));
  std::ranges::stable_partition(sites, &FunctionSite::live);
  return sites;
}

/// In each unit that has one, the first use of `name` that is none of `sites`.
std::vector<Location> firstUses(Units units, std::string_view name, std::span<const FunctionSite> sites) {
  std::vector<Location> uses;
  for (const PreparedUnitPtr& unit : units) {
    const std::vector<Location> all = unit->occurrences(name);
    const auto use = std::ranges::find_if(
        all, [&](const Location& each) { return std::ranges::count(sites, each, &FunctionSite::name) == 0; });
    if (use != all.end()) uses.push_back(*use);
  }
  return uses;
}

std::optional<SymbolSite> undefinedSite(const std::string& name, Units units) {
  const std::vector<FunctionSite> sites = functionsIn(units, name);
  const auto declaration =
      std::ranges::find_if(sites, [](const FunctionSite& site) { return site.live && !site.isDefinition; });
  if (declaration != sites.end()) return SymbolSite{name, declaration->name, {}};
  if (const auto uses = firstUses(units, name, sites); !uses.empty())
    return SymbolSite{name, uses.front(), {}};
  return sites.empty() ? std::nullopt : std::optional(SymbolSite{name, sites.front().name, {}});
}

std::optional<SymbolSite> duplicateSite(const std::string& name, Units units) {
  std::vector<Location> definitions;
  for (const FunctionSite& site : functionsIn(units, name)) {
    if (site.isDefinition && site.live && !site.isLocal) definitions.push_back(site.name);
  }
  // A variable, or a function that macros make.
  if (definitions.empty()) definitions = firstUses(units, name, {});
  if (definitions.empty()) return std::nullopt;
  // A header that two units include is the same place twice.
  const auto later =
      std::ranges::find_if(definitions, [&](const Location& each) { return each != definitions[0]; });
  if (later == definitions.end()) return SymbolSite{name, definitions.front(), {}};
  return SymbolSite{name, *later, definitions.front()};
}

std::optional<SymbolSite> definitionSite(std::string_view name, Units units) {
  const auto sites = name.empty() ? std::vector<FunctionSite>() : functionsIn(units, name);
  if (sites.empty()) return std::nullopt;
  const auto definition = std::ranges::find_if(sites, &FunctionSite::isDefinition);
  return SymbolSite{std::string(name), (definition != sites.end() ? *definition : sites.front()).name, {}};
}

/// For wordings such as "blur kernel has register spilling" and "local memory limit exceeded in blur".
std::optional<SymbolSite> mentionedKernel(const std::string& message, Units units) {
  for (const FunctionSite& site : functionsIn(units, {})) {
    if (!site.isKernel || !site.isDefinition) continue;
    const std::string name(site.name.spelling());
    if (findWord(message, name + " kernel") != std::string::npos || message.ends_with(" in " + name)) {
      return SymbolSite{name, site.name, {}};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<SymbolSite> siteOf(const LogEntry& entry, std::span<const PreparedUnitPtr> units) {
  if (entry.fault == SymbolFault::Undefined) return undefinedSite(entry.symbol, units);
  if (entry.fault == SymbolFault::Duplicate) return duplicateSite(entry.symbol, units);
  const std::string_view quoted = quotedName(entry.message);
  if (auto site = definitionSite(entry.symbol, units)) return site;
  if (auto site = definitionSite(quoted, units)) return site;
  // A kernel that a macro defines may still have its name in the macro's arguments.
  if (!quoted.empty() && quoted == entry.symbol) return undefinedSite(entry.symbol, units);
  return mentionedKernel(entry.message, units);
}

}  // namespace oclsp
