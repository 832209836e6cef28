#include "lsp/record/diagnose/built_source.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "driver/log/status.hpp"

namespace oclsp {
namespace {

std::optional<Location> originAmong(const Location& location, std::span<const BuiltSource* const> sources) {
  for (const BuiltSource* source : sources) {
    if (auto origin = source->originOf(location)) return origin;
  }
  return std::nullopt;
}

std::string quotedLine(const Location& location) {
  return fmt::format("line {} of the source that the host built: {}", location.line(),
                     readableLog(location.text->slice(location.text->lineAround(location.span.begin))));
}

}  // namespace

std::optional<Location> GivenText::originOf(Span span) const {
  const TokenBuffer& tokens = file->tokens();
  if (origins.empty()) return std::nullopt;
  const size_t first = std::min(tokens.in({0, span.begin}).size(), origins.size() - 1);
  const size_t last = std::max(tokens.in({0, span.end}).size(), first + 1) - 1;
  const std::optional<TokenOrigin> begin = origins[first];
  const std::optional<TokenOrigin> end = origins[last];
  if (!begin) return std::nullopt;
  const SourceFile& origin = *candidates.at(begin->candidate);
  const TokenRange written = origin.tokens().all();
  const bool staysInOrigin = end && end->candidate == begin->candidate && end->token > begin->token;
  return origin.locate(
      {written[begin->token].span.begin, written[staysInOrigin ? end->token : begin->token].span.end});
}

std::optional<Location> BuiltSource::originOf(const Location& location) const {
  if (location.source.isFile()) return location;
  for (const GivenText& text : texts) {
    if (text.file->id() == location.source) return text.originOf(location.span);
  }
  return std::nullopt;
}

std::optional<FunctionSite> BuiltSource::definitionOf(std::string_view function) const {
  if (function.empty()) return std::nullopt;
  const std::vector<FunctionSite> sites = unit->functions(function);
  const auto found = std::ranges::find_if(sites, &FunctionSite::isDefinition);
  return found == sites.end() ? std::nullopt : std::optional(*found);
}

void moveToOrigins(Diagnostic& diagnostic, std::span<const BuiltSource* const> sources,
                   const Location& otherwise) {
  for (Note& note : diagnostic.notes) {
    if (!note.location) continue;
    const std::optional<Location> origin = originAmong(*note.location, sources);
    if (!origin) note.message += fmt::format(" ({})", quotedLine(*note.location));
    note.location = origin;
  }
  const std::optional<Location> origin =
      diagnostic.placed ? originAmong(diagnostic.location, sources) : std::nullopt;
  if (!origin && diagnostic.placed)
    diagnostic.notes.insert(diagnostic.notes.begin(),
                            {std::nullopt, "in " + quotedLine(diagnostic.location)});
  diagnostic.location = origin.value_or(otherwise);
  diagnostic.placed = origin.has_value();
  diagnostic.pointsBehind = diagnostic.pointsBehind && origin;
}

}  // namespace oclsp
