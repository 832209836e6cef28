#include <map>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "lsp/diagnostics/from_log.hpp"

namespace oclsp {
namespace {

/// For each header, the include through which the compiler first reads it.
std::map<SourceId, size_t> firstIncludes(const PreparedUnit& unit) {
  std::map<SourceId, size_t> first;
  for (const bool live : {true, false}) {
    for (size_t index = 0; index < unit.includes.size(); ++index) {
      const Include& include = unit.includes[index];
      if (include.live == live && !include.target.empty()) first.emplace(include.target, index);
    }
  }
  for (const Fragment& fragment : unit.unit.fragments) first.erase(fragment.source);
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
  std::string message = fmt::format("in {}: {}", error.location.source.name(), error.message);
  if (echo.more > 0) message += fmt::format(" (and {} more error{})", echo.more, echo.more == 1 ? "" : "s");
  return {.kind = DiagnosticKind::InHeader,
          .location = echo.at,
          .message = std::move(message),
          .notes = {{error.location, "the error is here"}},
          .devices = error.devices,
          .variants = error.variants};
}

}  // namespace

std::vector<Diagnostic> includeEchoes(std::span<const Diagnostic> diagnostics, const PreparedUnit& unit) {
  if (diagnostics.empty()) return {};
  const auto first = firstIncludes(unit);
  std::map<std::pair<SourceId, Span>, Echo> echoes;
  for (const Diagnostic& error : diagnostics) {
    const auto found = first.find(error.location.source);
    if (error.severity != Severity::Error || error.kind == DiagnosticKind::InHeader || found == first.end())
      continue;
    for (std::optional<size_t> index = found->second; index; index = unit.includes[*index].parent) {
      const std::optional<Location>& at = unit.includes[*index].at;
      if (!at || *at == error.location) continue;
      Echo& echo = echoes.try_emplace({at->source, at->span}, Echo{*at, &error, &error}).first->second;
      // A file that includes itself has one line several times in a chain.
      if (std::exchange(echo.last, &error) != &error) ++echo.more;
    }
  }
  return collect(echoes, [](const auto& entry) { return toDiagnostic(entry.second); });
}

}  // namespace oclsp
