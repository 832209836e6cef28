#include "lsp/record/diagnose/failed_build.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/encoding.hpp"
#include "base/strings.hpp"
#include "driver/log/status.hpp"
#include "lsp/check/verdict.hpp"
#include "lsp/diagnostics/from_log.hpp"
#include "lsp/workspace/settings/options.hpp"

namespace oclsp {
namespace {

FaultExplanation explainOptions(const HostFault& fault, std::string_view log) {
  const std::string given = fault.units.empty() ? "" : toValidUtf8(fault.units.front().options);
  std::vector<std::string> named;
  std::vector<std::string> unusual;
  for (const ParsedOption& option : parseHostOptions(given)) {
    const std::string text =
        fmt::format("'{}'", oneLine(given.substr(option.span.begin, option.span.size())));
    const std::string& flag = option.words.front();
    if (option.mistake.empty() && (option.is("-D") || option.is("-I"))) continue;
    unusual.push_back(text);
    if (findWord(log, flag) != npos) named.push_back(text);
  }
  const std::vector<std::string>& suspects = named.empty() ? unusual : named;
  FaultExplanation explanation{"build-options"};
  if (suspects.size() == 1) {
    explanation.cause = fmt::format("the driver refuses the option {}", suspects.front());
  } else if (!suspects.empty()) {
    explanation.cause = fmt::format("the driver refuses one of the options {}", shortList(suspects));
  } else {
    explanation.cause =
        "the driver refuses the options" + (trim(given).empty() ? "" : " '" + oneLine(given) + "'");
  }
  if (const std::string said = readableLog(log); !said.empty())
    explanation.notes.push_back({std::nullopt, "the driver says: " + said});
  return explanation;
}

bool isOnlyAboutDefect(const Diagnostic& diagnostic, const SourceDefect& defect, const GivenText& given) {
  return defect.from == 0 || !diagnostic.placed ||
         (diagnostic.location.source == given.file->id() && diagnostic.location.span.end >= defect.from);
}

std::vector<Diagnostic> placeBuildLog(const CallFault& call, std::span<const BuiltSource* const> built) {
  const std::string log = call.log.value_or("");
  const ParsedLog parsed = readLog(log);
  if (built.empty() || !built.front()->unit->problem.empty()) return {};
  if (call.call != "clLinkProgram") return placeHostEntries(parsed.entries, built.front()->unit);
  return placeEntries(parsed.entries, collect(built, &BuiltSource::unit), DiagnosticKind::Link);
}

}  // namespace

FaultExplanation explainDefect(const SourceDefect& defect, const HostUnit& unit, RunSources& sources) {
  FaultExplanation explanation{"bad-source", defect.cause};
  if (const auto lines = unit.origin ? sources.lines().of(unit.origin->site, "clCreateProgramWithSource")
                                     : std::vector<Location>();
      !lines.empty())
    explanation.notes.push_back({lines.front(), "the host gives the source here"});
  if (defect.note) explanation.notes.push_back(*defect.note);
  return explanation;
}

FaultExplanation explainBuild(const HostFault& fault, RunSources& sources, const Location& call) {
  const std::string log = fault.call.log.value_or("");
  if (refusesOptions({fault.call.status, log})) return explainOptions(fault, log);
  const std::vector<const BuiltSource*> built = sources.built(fault.units);
  std::vector<Diagnostic> placed = placeBuildLog(fault.call, built);
  FaultExplanation explanation{"build-failed"};
  if (const auto defect =
          built.size() == 1 ? defectOf(fault.units.front(), built.front()->main(), "") : std::nullopt) {
    explanation = explainDefect(*defect, fault.units.front(), sources);
    std::erase_if(placed, [&](const Diagnostic& each) {
      return isOnlyAboutDefect(each, *defect, built.front()->main());
    });
  }
  for (Diagnostic& diagnostic : placed) moveToOrigins(diagnostic, built, call);
  const auto errors = static_cast<size_t>(std::ranges::count_if(placed, isError));
  if (explanation.cause.empty() && errors > 0) {
    const Diagnostic& first = *std::ranges::find_if(placed, isError);
    explanation.cause = fmt::format(
        "the source has {}{}", counted(errors, "error"),
        !first.placed ? "" : (errors > 1 ? ", the first at " : ", at ") + first.location.fileAndLine());
  } else if (explanation.cause.empty()) {
    const std::string said = readableLog(log);
    explanation.cause =
        std::string(statusMeaning(fault.call.status)) +
        (said.empty() ? ". Its log is empty; `oclsp check` may say more" : ". Its log says:\n" + said);
  }
  explanation.log = std::move(placed);
  return explanation;
}

}  // namespace oclsp
