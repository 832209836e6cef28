#include "lsp/workspace/settings/settings.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/limits.hpp"
#include "base/os/files.hpp"
#include "base/os/system.hpp"
#include "base/strings.hpp"
#include "lsp/workspace/settings/keys.hpp"

namespace oclsp {
namespace {

/// Keys of the section "oclsp" that editors keep for themselves.
constexpr std::string_view editorOnlyKeys[] = {"server", "trace", "inlayHints", "codeLens", "path", "enable"};

std::vector<SettingsKey> userKeys(SettingsReader& reader, Settings& settings) {
  std::vector<SettingsKey> keys = projectKeys(reader, settings);
  for (SettingsKey& key : privilegedKeys(reader, settings.privileges)) keys.push_back(std::move(key));
  return keys;
}

void readProjectFile(SettingsReader& reader, const JsonValue& root, Settings& settings) {
  std::vector<SettingsKey> keys = projectKeys(reader, settings);
  for (const SettingsKey& key : privilegedKeys(reader, settings.privileges)) {
    keys.push_back({key.name});
    if (const JsonValue* member = root.member(key.name)) {
      reader.report(member->keySpan, ignoredPrivilegeMessage(key.name), Severity::Warning);
    }
  }
  reader.readObject(root, projectFileName, keys);
}

Settings emptySettingsFile(const Path& path) {
  return {path, path.parent(), path.str()};
}

/// `text` must have such a character.
Span firstNonAscii(std::string_view text) {
  const size_t begin = std::ranges::find_if(text, [](unsigned char c) { return c >= 0x80; }) - text.begin();
  std::string_view rest = text.substr(begin);
  takeCharacter(rest);
  return {begin, text.size() - rest.size()};
}

}  // namespace

Libraries Libraries::filledFrom(const Libraries& weaker) const {
  const auto either = [&](Path Libraries::* path) {
    return (this->*path).empty() ? weaker.*path : this->*path;
  };
  return {either(&Libraries::libclang), either(&Libraries::comgr), either(&Libraries::ocloc)};
}

std::vector<Fragment> ProgramEntry::fragments() const {
  std::vector<Fragment> all = leading;
  all.insert(all.end(), trailing.begin(), trailing.end());
  return all;
}

bool BuildSettings::empty() const {
  return options.empty() && macros.empty() && includeDirs.empty() && forcedIncludes.empty() &&
         ignoredIncludes.empty() && replacements.empty();
}

std::vector<const Fragment*> RecordedUnit::files() const {
  std::vector<const Fragment*> files;
  files.reserve(fragments.size() + headers.size());
  for (const Fragment& fragment : fragments) files.push_back(&fragment);
  for (const auto& [name, header] : headers) files.push_back(&header);
  std::erase_if(files, [](const Fragment* fragment) { return fragment->source.empty(); });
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

std::string_view ownSettingsName() {
  return thisSystem == System::Windows ? R"(%APPDATA%\oclsp\config.json)" : "~/.config/oclsp/config.json";
}

std::string ignoredPrivilegeMessage(std::string_view key) {
  return fmt::format(
      "\"{}\" is ignored, since a project may not set it; put it in your editor's user settings or in {}",
      key, ownSettingsName());
}

SettingsText readSettingsText(const Path& path) {
  const FileContent content = readFile(path, limits::settingsBytes);
  if (!content.bytes) return {{std::nullopt, content.problem}};
  if (std::optional<std::string> text = decodeLegacySettings(*content.bytes))
    return {{std::move(text)}, true};
  return {decodeText(*content.bytes)};
}

Settings readSettingsFile(SettingsFile kind, const Path& path) {
  const SettingsText content = readSettingsText(path);
  const TextPtr text = makeText(content.decoded.text.value_or(""));
  Settings settings = content.decoded.text ? parseSettingsFile(kind, path, text) : emptySettingsFile(path);
  if (!content.decoded.text) {
    settings.problems.push_back(
        settings.problem(Severity::Error, Location{path, text},
                         fmt::format("cannot read {}: {}", path.fileName(), content.decoded.problem)));
  } else if (content.isWindows1252) {
    Diagnostic warning = settings.problem(
        Severity::Warning, Location{path, text, firstNonAscii(text->view())},
        fmt::format("{} is not valid UTF-8, so it was read as Windows-1252; save it as UTF-8",
                    path.fileName()));
    warning.code = "encoding";
    settings.problems.insert(settings.problems.begin(), std::move(warning));
  }
  return settings;
}

Settings parseSettingsFile(SettingsFile kind, const Path& path, const TextPtr& text) {
  Settings settings = emptySettingsFile(path);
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

Settings parseEditorSettings(const Path& folder, const std::string& json) {
  Settings settings{{}, folder, "the editor's settings"};
  SettingsReader reader(settings, nullptr);
  // Users of VS Code know the folder by that editor's name for it.
  if (const auto root = reader.parse(replaceAll(json, "${workspaceFolder}", "${root}"))) {
    std::vector<SettingsKey> keys = userKeys(reader, settings);
    for (const std::string_view name : editorOnlyKeys) keys.push_back({name});
    reader.readObject(*root, "the section \"oclsp\"", keys);
  }
  return settings;
}

Settings parseCommandLine(const CommandLineSettings& flags) {
  Settings settings{{}, workingDirectory(), "the command line", flags.devices};
  SettingsReader reader(settings, nullptr);
  for (const std::string& dir : flags.includeDirs) reader.addOption({{"-I", dir}}, {}, settings.build);
  for (const ParsedOption& option : parseOptions(flags.options)) reader.addOption(option, {}, settings.build);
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
