#include "lsp/workspace/settings/settings_layers.hpp"

#include <algorithm>
#include <functional>
#include <set>
#include <type_traits>

#include "base/strings.hpp"
#include "lsp/workspace/inference/inferred_build.hpp"
#include "lsp/workspace/settings/allowlist.hpp"
#include "lsp/workspace/settings/options.hpp"

namespace oclsp {
namespace {

constexpr std::string_view languageFlag = "-cl-std=";

template <typename Item, typename Identity>
void keepFirstOfEach(std::vector<Item>& items, Identity identityOf) {
  std::set<std::decay_t<std::invoke_result_t<Identity, Item&>>> seen;
  std::vector<Item> kept;
  for (Item& item : items) {
    if (seen.insert(identityOf(item)).second) kept.push_back(std::move(item));
  }
  items = std::move(kept);
}

template <typename Item, typename Identity>
void keepLastOfEach(std::vector<Item>& items, Identity identityOf) {
  std::ranges::reverse(items);
  keepFirstOfEach(items, identityOf);
  std::ranges::reverse(items);
}

std::string identityOf(const DriverOption& option) {
  return identityOfOption(option.text);
}

void appendAllowed(std::vector<DriverOption>& options, const std::vector<WrittenOption>& written,
                   const SettingsLayers& layers) {
  for (const WrittenOption& option : written) {
    if (isAllowedOption(option.words, layers.privileges.allowedOptions)) {
      options.push_back({join(option.words, " "), option.origin});
    }
  }
}

template <typename Item>
void append(std::vector<Item>& items, const std::vector<Item>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

void applyStronger(Unit& unit, const BuildSettings& build, const SettingsLayers& layers) {
  appendAllowed(unit.options, build.options, layers);
  append(unit.macros, build.macros);
  append(unit.forcedIncludes, build.forcedIncludes);
  append(unit.ignoredIncludes, build.ignoredIncludes);
  unit.includeDirs.insert(unit.includeDirs.begin(), build.includeDirs.begin(), build.includeDirs.end());
  for (const auto& [word, replacement] : build.replacements) unit.replacements[word] = replacement;
}

std::string languageOptionOf(const Unit& unit) {
  const auto found = std::ranges::find_if(
      unit.options, [](const DriverOption& option) { return option.text.starts_with(languageFlag); });
  return found == unit.options.end() ? "" : found->text;
}

std::vector<Fragment> fragmentsOf(const SourceId& source, const UnitDescription& description) {
  std::vector<Fragment> fragments;
  if (description.entry != nullptr) {
    fragments = description.entry->leading;
    fragments.push_back({source});
    append(fragments, description.entry->trailing);
    return fragments;
  }
  if (description.inferred != nullptr) fragments = description.inferred->leading;
  append(fragments,
         description.recorded != nullptr ? description.recorded->fragments : std::vector<Fragment>{{source}});
  return fragments;
}

bool isTrusted(const Unit& unit, const std::vector<Path>& folders) {
  const auto isInside = [&](const Path& path) {
    return std::ranges::any_of(folders, [&](const Path& folder) { return path.isWithin(folder); });
  };
  // The settings must be trusted too, since they can put their own text before a file of any folder.
  return isInside(unit.source.file()) && (unit.settingsFolder.empty() || isInside(unit.settingsFolder));
}

}  // namespace

Unit makeUnit(const SettingsLayers& layers, const SourceId& source, const UnitDescription& description) {
  Unit unit{source, fragmentsOf(source, description)};
  if (description.inferred != nullptr) description.inferred->addOptionsTo(unit);
  for (const Settings* settings : layers.weakestFirst()) {
    applyStronger(unit, settings->build, layers);
    if (settings == description.entryOwner) applyStronger(unit, description.entry->build, layers);
    if (settings == layers.recording.get() && description.recorded != nullptr) {
      applyStronger(unit, description.recorded->build, layers);
      unit.namedHeaders = description.recorded->headers;
    }
  }
  keepLastOfEach(unit.options, identityOf);
  keepLastOfEach(unit.macros,
                 [](const MacroOption& macro) { return macro.name.substr(0, macro.name.find('(')); });
  keepFirstOfEach(unit.includeDirs, std::identity());
  keepFirstOfEach(unit.forcedIncludes, std::identity());
  if (extensionOf(source.name()) == ".clcpp" && languageOptionOf(unit).empty())
    unit.options.push_back({"-cl-std=CLC++"});
  unit.settingsFolder = layers.project->folder.empty() ? layers.recording->folder : layers.project->folder;
  return unit;
}

Program makeProgram(const SettingsLayers& layers, std::vector<Unit> units, const LinkSettings& link) {
  Program program{.units = std::move(units), .library = link.library};
  appendAllowed(program.linkOptions, link.options, layers);
  keepLastOfEach(program.linkOptions, identityOf);
  for (const Settings* settings : layers.weakestFirst()) {
    program.timeout = settings->timeout.value_or(program.timeout);
    program.linkTime = settings->linkTime.value_or(program.linkTime);
    if (settings->allLints) program.lints = {*settings->allLints};
    for (const auto& [code, isWanted] : settings->lints) program.lints.byCode[code] = isWanted;
    if (!settings->devices.empty()) {
      program.devices = {.selectors = settings->devices, .lenient = settings != layers.commandLine.get()};
    }
  }
  for (const std::optional<LinkTime>& own : {layers.privileges.linkTime, layers.editor->linkTime})
    program.linkTime = std::max(program.linkTime, own.value_or(program.linkTime));
  program.trusted = std::ranges::all_of(
      program.units, [&](const Unit& unit) { return isTrusted(unit, layers.privileges.trustedFolders); });
  if (!layers.pickedDevices.empty()) program.devices = {.selectors = layers.pickedDevices, .lenient = true};
  for (const Unit& unit : program.units) {
    if (program.devices.languageOption.empty()) program.devices.languageOption = languageOptionOf(unit);
  }
  return program;
}

}  // namespace oclsp
