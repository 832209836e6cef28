#include <algorithm>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "base/paths.hpp"
#include "lsp/diagnostics/from_log.hpp"

namespace oclsp {
namespace {

/// For each header, the include through which the compiler first reads it.
std::map<std::string_view, size_t> firstIncludes(const Assembly& unit) {
  std::map<std::string_view, size_t> first;
  for (const bool live : {true, false}) {
    for (size_t index = 0; index < unit.includes.size(); ++index) {
      const Include& include = unit.includes[index];
      if (include.live == live && !include.target.empty()) first.emplace(include.target, index);
    }
  }
  for (const Fragment& fragment : unit.unit.fragments) first.erase(fragment.path);
  return first;
}

struct Echo {
  Location at;
  const Diagnostic* first = nullptr;
  const Diagnostic* last = nullptr;
  size_t more = 0;
};

Diagnostic toDiagnostic(const Echo& echo) {
  const Diagnostic& error = *echo.first;
  std::string message = fmt::format("in {}: {}", fileNameOf(error.location.path), error.message);
  if (echo.more > 0) message += fmt::format(" (and {} more error{})", echo.more, echo.more == 1 ? "" : "s");
  return {.kind = DiagnosticKind::InHeader,
          .location = echo.at,
          .message = std::move(message),
          .notes = {{error.location, "the error is here"}},
          .devices = error.devices,
          .variants = error.variants};
}

}  // namespace

std::vector<Diagnostic> includeEchoes(std::span<const Diagnostic> diagnostics, const Assembly& unit) {
  if (diagnostics.empty()) return {};
  const auto first = firstIncludes(unit);
  std::map<std::pair<std::string_view, Span>, Echo> echoes;
  for (const Diagnostic& error : diagnostics) {
    const auto found = first.find(error.location.path);
    if (error.severity != Severity::Error || error.kind == DiagnosticKind::InHeader || found == first.end())
      continue;
    for (std::optional<size_t> index = found->second; index; index = unit.includes[*index].parent) {
      const std::optional<Location>& at = unit.includes[*index].at;
      if (!at || *at == error.location) continue;
      Echo& echo = echoes.try_emplace({at->path, at->span}, Echo{*at, &error, &error}).first->second;
      // A file that includes itself has one line several times in a chain.
      if (std::exchange(echo.last, &error) != &error) ++echo.more;
    }
  }
  std::vector<Diagnostic> result;
  result.reserve(echoes.size());
  for (const auto& [place, echo] : echoes) result.push_back(toDiagnostic(echo));
  return result;
}

}  // namespace oclsp
