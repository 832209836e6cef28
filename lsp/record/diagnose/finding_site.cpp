#include "lsp/record/diagnose/finding_site.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "lsp/diagnostics/host_locator.hpp"
#include "lsp/diagnostics/log_files.hpp"

namespace oclsp {
namespace {

/// Several programs may have a kernel of one name, but Oclgrind quotes the line of the one that it ran.
bool hasEchoedLines(const HostLaunch& launch, const OclgrindFinding& finding) {
  if (launch.units.size() != 1) return false;
  const Text text{std::string(launch.units.front().source)};
  return std::ranges::all_of(finding.steps, [&](const OclgrindStep& step) {
    const LogPosition& at = step.position;
    return at.echo.empty() || trim(text.slice(text.lineSpan(at.line - 1))).starts_with(at.echo);
  });
}

std::vector<const HostLaunch*> launchesBehind(const OclgrindFinding& finding, const Journal& journal) {
  std::vector<const HostLaunch*> named;
  for (const HostLaunch& launch : journal.launches) {
    if (launch.call.kernel == finding.kernel) named.push_back(&launch);
  }
  if (named.empty()) return named;
  const auto echoed =
      std::ranges::find_if(named, [&](const HostLaunch* launch) { return hasEchoedLines(*launch, finding); });
  const HostLaunch* first = echoed != named.end() ? *echoed : named.front();
  std::erase_if(named, [&](const HostLaunch* launch) {
    return !std::ranges::equal(launch->units, first->units, {}, &HostUnit::source, &HostUnit::source);
  });
  return named;
}

/// The name at the start of an expression such as `a[i].x`, from its last token.
TokenRef arrayEndingAt(TokenRef token) {
  while (token.is("]") || token.previous().isAnyOf({".", "->"}))
    token = token.is("]") ? token.partner().previous() : token.previous().previous();
  return token;
}

/// A load is at its array's name or at a member, and a store at its operator.
void widenToAccess(StepSite& site) {
  if (!site.location) return;
  const auto tokens = TokenBuffer::of(site.location->text);
  const TokenRef pointed = tokens->at(site.location->span.begin);
  const bool isOperator = pointed.spelling.ends_with('=') || pointed.isAnyOf({"++", "--"});
  const TokenRef name = arrayEndingAt(isOperator ? pointed.previous() : pointed);
  if (name.kind != TokenKind::Identifier || !name.next().is("[")) return;
  TokenRef last = name;
  while (last.next().is("[") && last.next().partner()) last = last.next().partner();
  site.array = name.spelling;
  site.location->span = {name.span.begin, last.span.end};
}

StepSite siteOfStep(const OclgrindStep& step, std::string_view kernel,
                    std::span<const BuiltSource* const> sources) {
  LogPosition position = step.position;
  position.echo.clear();
  StepSite best;
  // The units of a linked program all have one name, so the one with a token at that very column is taken.
  std::tuple<bool, bool, bool> bestRank;
  for (const BuiltSource* source : sources) {
    if (position.line == 0 || !source->unit->problem.empty()) continue;
    const LogPlace place = hostLocator(*source->unit)({position, "", !namesMainSource(position.file)});
    if (!place.location || !place.remark.empty()) continue;
    const Location& at = *place.location;
    const std::optional<FunctionSite> definition = source->definitionOf(kernel);
    const bool isInKernel =
        definition && definition->name.source == at.source && definition->extent.covers(at.span);
    const std::tuple rank(
        true, at.text->positionOf(at.span.begin, ColumnUnit::Byte).column + 1 == position.column, isInKernel);
    if (rank > bestRank) best = {at, "", isInKernel};
    bestRank = std::max(bestRank, rank);
  }
  widenToAccess(best);
  return best;
}

}  // namespace

FindingSite siteOfFinding(const OclgrindFinding& finding, const Journal& journal, RunSources& sources) {
  FindingSite site{launchesBehind(finding, journal)};
  if (!site.launches.empty()) site.sources = sources.built(site.launches.front()->units);
  for (const OclgrindStep& step : finding.steps)
    site.steps.push_back(siteOfStep(step, finding.kernel, site.sources));
  return site;
}

}  // namespace oclsp
