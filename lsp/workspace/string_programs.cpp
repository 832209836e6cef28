#include "lsp/workspace/string_programs.hpp"

#include <algorithm>

#include "base/collect.hpp"
#include "base/strings.hpp"
#include "lsp/workspace/settings/allowlist.hpp"
#include "lsp/workspace/settings/options.hpp"

namespace oclsp {
namespace {

/// Others change only the code that is made, and a device may refuse those of another vendor.
bool changesMeaning(const std::string& flag) {
  return flag.starts_with("-cl-std=") || flag == "-cl-single-precision-constant" ||
         flag == "-cl-fast-relaxed-math";
}

void addHostOptions(Program& program, const std::string& options) {
  Unit& unit = program.units.front();
  std::vector<MacroOption> macros;
  for (const ParsedOption& option : parseHostOptions(options)) {
    if (!option.mistake.empty()) continue;
    const std::string& value = option.words.back();
    if (option.is("-I")) unit.includeDirs.push_back((unit.source.file().parent() / value).canonical());
    if (option.is("-D") || option.is("-U")) {
      const MacroOption macro = option.is("-D") ? parseDefinition(value) : MacroOption{value};
      if (std::ranges::count(unit.macros, macro.name, &MacroOption::name) == 0) macros.push_back(macro);
    }
    const auto isSame = [&](const DriverOption& given) {
      return identityOfOption(given.text) == identityOfOption(value);
    };
    if (!changesMeaning(value) || !isHarmlessOption(option.words) ||
        std::ranges::any_of(unit.options, isSame))
      continue;
    unit.options.push_back({value});
    if (value.starts_with("-cl-std=")) program.devices.languageOption = value;
  }
  unit.macros.insert(unit.macros.begin(), macros.begin(), macros.end());
}

}  // namespace

std::vector<ProgramPtr> programsOfString(Configuration& configuration, const HostFile& host,
                                         const SourceId& region) {
  const HostString& string = host.facts().strings.at(region.regionNumber() - 1);
  std::vector<ProgramPtr> described = configuration.programsOf(region);
  std::erase_if(described, [](const ProgramPtr& program) { return program->units.size() > 1; });
  if (described.empty() && configuration.hasRecordedStrings(region))
    described = configuration.recordingsOfString(region, host.nameOf(region));
  if (described.empty()) described.push_back(configuration.programAlone(region));
  return collect(described, [&](const ProgramPtr& base) {
    Program program = *base;
    addHostOptions(program, string.options);
    for (const auto& [name, header] : string.headers)
      program.units.front().namedHeaders.try_emplace(name, Fragment{host.regionOf(header)});
    program.library = program.library || string.isLibrary;
    program.origin = std::max(program.origin, ProgramOrigin::Host);
    // A string is not linked with the kernel files beside its host.
    program.described = true;
    return std::make_shared<const Program>(std::move(program));
  });
}

}  // namespace oclsp
