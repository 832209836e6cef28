#include "lsp/workspace/inference/inferred_build.hpp"

#include <algorithm>

#include "lsp/workspace/settings/options.hpp"

namespace oclsp {

const InferredMacro* InferredBuild::find(std::string_view name) const {
  const auto found = std::ranges::find_if(
      macros, [&](const InferredMacro& each) { return bareMacroName(each.macro.name) == name; });
  return found == macros.end() ? nullptr : &*found;
}

void InferredBuild::set(const MacroOption& macro) {
  const std::string name = bareMacroName(macro.name);
  std::erase_if(macros, [&](const InferredMacro& each) { return bareMacroName(each.macro.name) == name; });
  const std::optional<HostMacro> host = evidence->macro(name);
  if (!host || !macro.value) return;
  // A value that is spelled out in code for any file may have been meant for another.
  const auto isSame = [&](const std::string& value) {
    return value == *macro.value || '"' + value + '"' == *macro.value;
  };
  const bool isGiven =
      std::ranges::any_of(host->values, isSame) && (host->tie > Tie::Shared || macro.value == "1");
  const auto place = std::ranges::upper_bound(macros, macro.name, {},
                                              [](const InferredMacro& each) { return each.macro.name; });
  macros.insert(place, {macro, host->at, !isGiven});
}

void InferredBuild::set(const DriverOption& option) {
  std::erase_if(options, [&](const DriverOption& each) {
    return identityOfOption(each.text) == identityOfOption(option.text);
  });
  options.push_back(option);
}

std::vector<std::string> InferredBuild::assumedMacros() const {
  std::vector<std::string> names;
  for (const InferredMacro& each : macros) {
    if (each.isAssumed) names.push_back(bareMacroName(each.macro.name));
  }
  return names;
}

std::vector<Location> InferredBuild::reasons() const {
  std::vector<Location> all;
  const auto add = [&](const std::optional<Location>& at) {
    const auto isSameLine = [&](const Location& other) {
      return other.source == at->source && other.line() == at->line();
    };
    if (at && at->text && std::ranges::none_of(all, isSameLine)) all.push_back(*at);
  };
  if (!evidence->namedAt.empty() && !empty()) add(evidence->namedAt.front());
  for (const Fragment& fragment : leading) add(fragment.origin);
  for (const DriverOption& option : options) add(option.origin);
  for (const InferredMacro& each : macros) add(each.at);
  return all;
}

void InferredBuild::addOptionsTo(Unit& unit) const {
  for (const InferredMacro& each : macros) unit.macros.push_back(each.macro);
  unit.includeDirs.insert(unit.includeDirs.end(), includeDirs.begin(), includeDirs.end());
  unit.replacements = evidence->fields;
  unit.options.insert(unit.options.end(), options.begin(), options.end());
}

}  // namespace oclsp
