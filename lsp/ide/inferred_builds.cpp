#include "lsp/ide/inferred_builds.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/strings.hpp"
#include "lsp/workspace/settings/options.hpp"

namespace oclsp::ide {
namespace {

constexpr size_t mostInSummary = 4;

std::string linkTo(const Location& at, const UriOf& uriOf) {
  const std::string uri = replaceAll(replaceAll(uriOf(at.source), "(", "%28"), ")", "%29");
  return fmt::format("[{}]({}#L{})", markdownText(at.fileAndLine()), uri, at.line());
}

std::string nameOfFragment(const Fragment& fragment) {
  return fragment.source.empty() ? "a string of the host's" : std::string(fragment.source.name());
}

/// Several of the host's strings get one name together, which comes last.
std::vector<std::string> namesOfFragments(std::vector<Fragment> fragments) {
  const auto isString = [](const Fragment& fragment) { return fragment.source.empty(); };
  const size_t strings = std::ranges::count_if(fragments, isString);
  if (strings > 1) std::erase_if(fragments, isString);
  std::vector<std::string> names = collect(fragments, nameOfFragment);
  if (strings > 1) names.push_back(fmt::format("{} strings of the host's", strings));
  return names;
}

/// Those that no setting overrides.
std::vector<InferredMacro> macrosInForce(const Program& program) {
  std::vector<InferredMacro> macros = program.inferred->macros;
  std::erase_if(macros, [&](const InferredMacro& each) {
    return std::ranges::count(program.units.front().macros, each.macro) == 0;
  });
  return macros;
}

std::string itemsOf(const Program& program, const UriOf& uriOf) {
  std::string text;
  const auto add = [&](const std::string& what, const std::optional<Location>& at) {
    text += "- " + what + (at ? " · " + linkTo(*at, uriOf) : "") + "\n";
  };
  for (const Fragment& fragment : program.inferred->leading)
    add("after " +
            (fragment.source.empty() ? nameOfFragment(fragment) : markdownCode(nameOfFragment(fragment))),
        fragment.origin);
  for (const DriverOption& option : program.inferred->options) add(markdownCode(option.text), option.origin);
  for (const InferredMacro& each : macrosInForce(program))
    add(markdownCode("-D" + variantName(each.macro)) + (each.isAssumed ? ", **assumed**" : ""), each.at);
  return text;
}

std::string aboutMacro(std::span<const ProgramPtr> programs, std::string_view name, const UriOf& uriOf) {
  for (const ProgramPtr& program : programs) {
    const std::vector<InferredMacro> macros = macrosInForce(*program);
    const auto macro = std::ranges::find_if(
        macros, [&](const InferredMacro& each) { return bareMacroName(each.macro.name) == name; });
    if (macro == macros.end()) continue;
    std::string passed = fmt::format("The host passes this macro at {}.", linkTo(macro->at, uriOf));
    if (!macro->isAssumed) return passed;
    return fmt::format(
        "{} Only the running host knows its value, so {} is assumed. To check another, give it under "
        "`\"defines\"` in `oclsp.json`.",
        passed, macro->macro.value.value_or("").empty() ? "an empty one" : markdownCode(*macro->macro.value));
  }
  return "";
}

}  // namespace

std::vector<ProgramPtr> inferredAmong(std::span<const ProgramPtr> programs) {
  const auto isChanged = [](const ProgramPtr& program) {
    return program->inferred && !program->inferred->empty();
  };
  std::vector<ProgramPtr> found;
  // A variant that changes nothing belongs with the others of its file.
  if (std::ranges::any_of(programs, isChanged))
    std::ranges::copy_if(programs, std::back_inserter(found),
                         [](const ProgramPtr& program) { return program->inferred != nullptr; });
  return found;
}

std::string inferenceSummary(std::span<const ProgramPtr> programs) {
  const Program& program =
      **std::ranges::find_if(programs, [](const ProgramPtr& each) { return !each->inferred->empty(); });
  const InferredBuild& build = *program.inferred;
  std::vector<std::string> given = collect(build.options, &DriverOption::text);
  std::vector<std::string> assumed;
  for (const InferredMacro& each : macrosInForce(program))
    each.isAssumed ? assumed.push_back(variantName(each.macro))
                   : given.push_back("-D" + variantName(each.macro));
  const std::vector<Location> reasons = build.reasons();
  std::vector<std::string> parts{reasons.empty() ? "Built as the host does"
                                                 : "Built as in " + reasons.front().fileAndLine()};
  if (!build.leading.empty())
    parts.push_back("after " + shortList(namesOfFragments(build.leading), mostInSummary));
  if (!given.empty()) parts.push_back(shortList(given, mostInSummary));
  if (!assumed.empty()) parts.push_back("assumed: " + shortList(assumed, mostInSummary));
  if (programs.size() > 1) parts.push_back(counted(programs.size(), "variant"));
  return oneLine(join(parts, " · "));
}

std::string describeInference(std::span<const ProgramPtr> programs, const UriOf& uriOf) {
  const Program& first = *programs.front();
  const std::vector<Location>& namedAt = first.inferred->evidence->namedAt;
  std::string text = fmt::format("**How {} is built**, going by the host's code{}:\n\n",
                                 markdownText(first.units.front().source.name()),
                                 namedAt.empty() ? "" : " at " + linkTo(namedAt.front(), uriOf));
  for (const ProgramPtr& program : programs) {
    if (programs.size() > 1) text += "Variant " + markdownCode(program->variant) + "\n\n";
    text += (program->inferred->empty() ? "- with no options\n" : itemsOf(*program, uriOf)) + "\n";
  }
  return text + "To change it, write it to `oclsp.json` with the code action, or with `oclsp init`.";
}

HoverText hoverOnInference(std::span<const ProgramPtr> programs, const Cursor& cursor, const UriOf& uriOf) {
  const TokenRef token = cursor.token();
  const std::vector<ProgramPtr> inferred = inferredAmong(programs);
  if (inferred.empty() || token.kind != TokenKind::Identifier || cursor.launch) return {};
  const bool isKernel = std::ranges::any_of(
      cursor.file->outline().functions,
      [&](const FunctionShape& function) { return function.isKernel && function.name == token.span; });
  return {isKernel ? describeInference(inferred, uriOf) : aboutMacro(inferred, token.spelling, uriOf),
          cursor.file->locate(token.span).span};
}

}  // namespace oclsp::ide
