#include "lsp/settings/settings.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/settings/configuration.hpp"
#include "lsp/settings/keys.hpp"

namespace oclsp {
namespace {

/// Keys of the section "oclsp" that editors keep for themselves.
constexpr std::string_view editorOnlyKeys[] = {"server", "trace", "inlayHints", "codeLens", "path", "enable"};

std::vector<Key> userKeys(SettingsReader& reader, Settings& settings) {
  std::vector<Key> keys = projectKeys(reader, settings);
  for (Key& key : privilegedKeys(reader, settings.privileges)) keys.push_back(std::move(key));
  return keys;
}

void readProjectFile(SettingsReader& reader, const JsonValue& root, Settings& settings) {
  std::vector<Key> keys = projectKeys(reader, settings);
  for (const Key& key : privilegedKeys(reader, settings.privileges)) {
    keys.push_back({key.name});
    if (const JsonValue* member = root.member(key.name)) {
      reader.report(member->keySpan, ignoredPrivilegeMessage(key.name), Severity::Warning);
    }
  }
  reader.readObject(root, projectFileName, keys);
}

}  // namespace

std::vector<const Fragment*> RecordedUnit::files() const {
  std::vector<const Fragment*> files;
  files.reserve(fragments.size() + headers.size());
  for (const Fragment& fragment : fragments) files.push_back(&fragment);
  for (const auto& [name, header] : headers) files.push_back(&header);
  std::erase_if(files, [](const Fragment* fragment) { return fragment->path.empty(); });
  return files;
}

Diagnostic Settings::problem(Severity severity, const std::optional<Location>& origin,
                             std::string_view message) const {
  Diagnostic diagnostic{DiagnosticKind::Settings, severity, origin.value_or(Location{{}, makeText({})})};
  diagnostic.message =
      printable(origin ? std::string(message) : fmt::format("in {}: {}", description, message));
  diagnostic.placed = origin.has_value();
  return diagnostic;
}

std::string ignoredPrivilegeMessage(std::string_view key) {
  return fmt::format(
      "\"{}\" is ignored, since a project may not set it; put it in your editor's user settings or in "
      "~/.config/oclsp/config.json",
      key);
}

Settings readSettingsFile(SettingsFile kind, const std::string& path) {
  FileContent content = readFile(path, limits::settingsBytes);
  if (content.bytes) return parseSettingsFile(kind, path, makeText(decodeFile(std::move(*content.bytes))));
  Settings settings{path, std::string(parentOf(path)), path};
  settings.problems.push_back(
      settings.problem(Severity::Error, Location{path, makeText({})},
                       fmt::format("cannot read {}: {}", fileNameOf(path), content.problem)));
  return settings;
}

Settings parseSettingsFile(SettingsFile kind, const std::string& path, const TextPtr& text) {
  Settings settings{path, std::string(parentOf(path)), path};
  SettingsReader reader(settings, text);
  const std::optional<JsonValue> root = reader.parse(text->view());
  if (!root) return settings;
  switch (kind) {
    case SettingsFile::Project:
      readProjectFile(reader, *root, settings);
      break;
    case SettingsFile::Recording:
      readRecording(reader, *root, settings);
      break;
    case SettingsFile::User:
      reader.readObject(*root, "config.json", userKeys(reader, settings));
      break;
  }
  std::ranges::stable_sort(settings.problems, {},
                           [](const Diagnostic& found) { return found.location.span; });
  return settings;
}

Settings parseEditorSettings(const std::string& folder, const std::string& json) {
  Settings settings{{}, folder, "the editor's settings"};
  SettingsReader reader(settings, nullptr);
  // Users of VS Code know the folder by that editor's name for it.
  if (const auto root = reader.parse(replaceAll(json, "${workspaceFolder}", "${root}"))) {
    std::vector<Key> keys = userKeys(reader, settings);
    for (const std::string_view name : editorOnlyKeys) keys.push_back({name});
    reader.readObject(*root, "the section \"oclsp\"", keys);
  }
  return settings;
}

Settings parseCommandLine(const CommandLineSettings& flags) {
  Settings settings{{}, workingDirectory(), "the command line", flags.devices};
  SettingsReader reader(settings, nullptr);
  for (const std::string& dir : flags.includeDirs) reader.addOption({{"-I", dir}}, {}, settings.build);
  for (const Option& option : parseOptions(flags.options)) reader.addOption(option, {}, settings.build);
  for (const std::string& definition : flags.defines) {
    reader.addOption({.words = {"-D", definition}, .mistake = mistakeIn(parseDefinition(definition))}, {},
                     settings.build);
  }
  if (flags.timeoutSeconds) settings.timeout = timeoutOf(*flags.timeoutSeconds);
  return settings;
}

std::chrono::milliseconds timeoutOf(double seconds) {
  constexpr double year = 365.0 * 86'400;
  return std::chrono::milliseconds(std::llround(std::ceil(std::min(seconds, year) * 1000)));
}

}  // namespace oclsp
