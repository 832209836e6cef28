#include "lsp/builtins/requirement.hpp"

#include <algorithm>

#include "base/collect.hpp"
#include "base/strings.hpp"
#include "driver/device/device.hpp"

namespace oclsp::builtins {
namespace {

std::string describeVersions(const Requirement::Alternative& alternative) {
  std::string first = versionName(alternative.firstVersion);
  if (alternative.lastVersion == 0) return alternative.capabilities.empty() ? first + " or later" : first;
  if (alternative.lastVersion == alternative.firstVersion) return first;
  return first + " to " + versionName(alternative.lastVersion);
}

}  // namespace

bool Requirement::Alternative::allows(int version) const {
  return version >= firstVersion && (lastVersion == 0 || version <= lastVersion);
}

bool Requirement::metBy(const Environment& environment) const {
  const auto isMet = [&](const Alternative& alternative) {
    return alternative.allows(environment.version) &&
           std::ranges::all_of(alternative.capabilities, [&](auto name) { return environment.has(name); });
  };
  return alternatives.empty() || std::ranges::any_of(alternatives, isMet);
}

std::string Requirement::describe() const {
  std::vector<std::string> choices;
  bool namedLanguage = false;
  for (const Alternative& alternative : alternatives) {
    std::vector<std::string> names = collect(alternative.capabilities, markdownCode);
    std::string choice;
    if (alternative.firstVersion != 0) {
      choice = (namedLanguage ? "" : "OpenCL C ") + describeVersions(alternative) +
               (names.empty() ? "" : " with ");
      namedLanguage = true;
    }
    choices.push_back(choice + join(names, " and "));
  }
  return join(choices, ", or ");
}

}  // namespace oclsp::builtins
