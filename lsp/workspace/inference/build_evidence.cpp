#include "lsp/workspace/inference/build_evidence.hpp"

#include <algorithm>

#include "base/strings.hpp"

namespace oclsp {

std::optional<HostMacro> BuildEvidence::macro(std::string_view name) const {
  if (const auto found = macros.find(name); found != macros.end()) return found->second;
  for (const HostMacro& pattern : patterns) {
    if (!name.starts_with(pattern.name) || name.size() == pattern.name.size()) continue;
    const std::string_view rest = name.substr(pattern.name.size());
    const bool fits =
        std::ranges::all_of(rest, isDigit) || (pattern.hint != ValueHint::Integer && isInCapitals(name));
    if (fits) return HostMacro{.name = std::string(name), .at = pattern.at, .isComputed = true};
  }
  return std::nullopt;
}

}  // namespace oclsp
