#include <cstdlib>

#include <fmt/core.h>

#include "base/os/process.hpp"
#include "base/strings.hpp"
#include "lsp/workspace/settings/keys.hpp"

namespace oclsp {
namespace {

/// A macro's value or a replacement. A number keeps its spelling, so that 1.0 stays a floating-point one.
std::string sourceTextOf(SettingsReader& reader, const JsonValue& value) {
  if (value.type == JsonType::Boolean) return value.text == "true" ? "1" : "0";
  if (value.type == JsonType::Number || value.type == JsonType::String)
    return expandRoot(value.text, reader.root());
  reader.report(value.span, fmt::format("the value of \"{}\" must be a string or a number", value.key));
  return {};
}

void readDefines(SettingsReader& reader, const JsonValue& object, BuildSettings& build) {
  for (const JsonValue* member : reader.members(object, R"({"TILE": 16})")) {
    MacroOption macro{member->key};
    if (const std::string mistake = mistakeIn(macro); !mistake.empty()) {
      reader.report(member->keySpan, mistake);
      continue;
    }
    if (member->type != JsonType::Null) macro.value = sourceTextOf(reader, *member);
    if (const std::string mistake = mistakeIn(macro); !mistake.empty()) {
      reader.report(member->span, mistake);
      continue;
    }
    build.macroOrigins[macro.name] = reader.locate(member->keySpan);
    build.macros.push_back(std::move(macro));
  }
}

void readReplacements(SettingsReader& reader, const JsonValue& object, BuildSettings& build) {
  for (const JsonValue* member : reader.members(object, R"({"FLOAT_T": "float"})")) {
    if (member->key.empty()) {
      reader.report(member->keySpan, "the word to replace is empty; name one");
    } else {
      build.replacementOrigins[member->key] = reader.locate(member->keySpan);
      build.replacements[member->key] = sourceTextOf(reader, *member);
    }
  }
}

std::vector<FilePattern> readPatterns(SettingsReader& reader, const JsonValue& value) {
  std::vector<FilePattern> patterns;
  for (const JsonValue* item : reader.strings(value)) {
    if (item->text.empty()) {
      reader.report(item->span, fmt::format("\"{}\" holds an empty path; name a file or a glob", value.key));
    } else {
      patterns.emplace_back(item->text, reader.root(), reader.locate(item->span));
    }
  }
  return patterns;
}

ProgramEntry readEntry(SettingsReader& reader, const JsonValue& object) {
  ProgramEntry entry;
  std::optional<bool> link;
  const auto readPrelude = [&](const JsonValue& value) {
    entry.leading.push_back(
        {{}, expandRoot(join(reader.texts(value), "\n"), reader.root()), reader.locate(value.span)});
  };
  const auto readPrepend = [&](const JsonValue& value) {
    for (const JsonValue* item : reader.strings(value)) {
      entry.leading.push_back({resolvePath(item->text, reader.root()), {}, reader.locate(item->span)});
    }
  };
  std::vector<SettingsKey> keys = {
      {"name", [&](const JsonValue& value) { entry.name = reader.string(value); }},
      {"files", [&](const JsonValue& value) { entry.files = readPatterns(reader, value); }},
      {"prelude", readPrelude},
      {"prepend", readPrepend},
      {"link", [&](const JsonValue& value) { link = reader.boolean(value); }},
      {"library", [&](const JsonValue& value) { entry.link.library = reader.boolean(value); }},
      {"linkOptions", [&](const JsonValue& value) { reader.readLinkOptions(value, entry.link); }}};
  for (const char* name : {"devices", "exclude", "timeoutSeconds", "linkOn"})
    keys.push_back({.name = name, .home = "at the top level"});
  reader.readObject(object, "an entry of \"programs\"", withBuildKeys(reader, entry.build, std::move(keys)));
  entry.linksFiles = link.value_or(entry.link.library);

  const JsonValue* files = object.member("files");
  const bool named = files != nullptr && files->type != JsonType::Null &&
                     (files->type != JsonType::Array || !files->items.empty());
  if (object.type == JsonType::Object && !named) {
    reader.report(files != nullptr ? files->span : Span{object.span.begin, object.span.begin + 1},
                  R"(this entry of "programs" names no files; add "files": ["kernel.cl"])");
  }
  return entry;
}

void readTimeout(SettingsReader& reader, const JsonValue& value, Settings& settings) {
  const double seconds = value.type == JsonType::Number ? std::strtod(value.text.c_str(), nullptr) : 0;
  if (seconds > 0) {
    settings.timeout = timeoutOf(seconds);
  } else {
    reader.report(value.span, R"("timeoutSeconds" must be a number above 0)");
  }
}

void readLinkTime(SettingsReader& reader, const JsonValue& value, Settings& settings) {
  if (value.text == "open") {
    settings.linkTime = LinkTime::OpenAndSave;
  } else if (value.text == "save") {
    settings.linkTime = LinkTime::Save;
  } else if (value.text == "never") {
    settings.linkTime = LinkTime::Never;
  } else {
    reader.report(value.span, R"("linkOn" must be "open", "save" or "never")");
  }
}

void readRemotes(SettingsReader& reader, const JsonValue& object, Remotes& remotes) {
  for (const JsonValue* member : reader.members(object, R"({"box": ["ssh", "box", "oclsp-driver"]})")) {
    if (member->key.empty() || contains(member->key, ":")) {
      reader.report(member->keySpan, "a remote needs a name without ':'");
    } else if (member->type != JsonType::Array || member->items.empty()) {
      reader.report(member->span,
                    fmt::format(R"(the remote "{}" must be a command as an array of words, such as )"
                                R"(["ssh", "box", "oclsp-driver"])",
                                member->key));
    } else if (std::vector<std::string> command = reader.texts(*member);
               command.size() == member->items.size()) {
      remotes[member->key] = std::move(command);
    }
  }
}

void readTrustedFolders(SettingsReader& reader, const JsonValue& value, std::vector<Path>& folders) {
  const Path home = homeFolder();
  for (const JsonValue* item : reader.strings(value)) {
    const bool inHome = !home.empty() && (item->text == "~" || item->text.starts_with("~/"));
    const Path folder(inHome ? home.str() + item->text.substr(1) : item->text);
    if (folder.isAbsolute()) {
      folders.push_back(folder.canonical());
    } else {
      reader.report(item->span, R"(a trusted folder needs its full path, such as "~/src/my-project")");
    }
  }
}

}  // namespace

// "defines" is read after "options", and so wins over it.
std::vector<SettingsKey> withBuildKeys(SettingsReader& reader, BuildSettings& build,
                                       std::vector<SettingsKey> keys) {
  const auto readIncludeDirs = [&](const JsonValue& value) {
    for (const std::string& dir : reader.texts(value))
      build.includeDirs.push_back(resolvePath(dir, reader.root()));
  };
  keys.insert(
      keys.end(),
      {{"options", [&](const JsonValue& value) { reader.readOptions(value, build); }},
       {"includeDirs", readIncludeDirs},
       {"defines", [&](const JsonValue& value) { readDefines(reader, value, build); }},
       {"ignoreIncludes", [&](const JsonValue& value) { build.ignoredIncludes = reader.texts(value); }},
       {"replace", [&](const JsonValue& value) { readReplacements(reader, value, build); }}});
  return keys;
}

std::vector<SettingsKey> projectKeys(SettingsReader& reader, Settings& settings) {
  const auto readDevices = [&](const JsonValue& value) {
    settings.devices = reader.texts(value);
    std::erase(settings.devices, "");
  };
  const auto readPrograms = [&](const JsonValue& value) {
    for (const JsonValue& item : reader.elements(value)) settings.entries.push_back(readEntry(reader, item));
  };
  std::vector<SettingsKey> keys = {
      {"$schema"},
      {"devices", readDevices},
      {"exclude", [&](const JsonValue& value) { settings.excluded = readPatterns(reader, value); }},
      {"timeoutSeconds", [&](const JsonValue& value) { readTimeout(reader, value, settings); }},
      {"linkOn", [&](const JsonValue& value) { readLinkTime(reader, value, settings); }},
      {"programs", readPrograms}};
  for (const char* name : {"files", "prelude", "prepend", "link", "library", "linkOptions"})
    keys.push_back({.name = name, .home = "in an entry of \"programs\""});
  return withBuildKeys(reader, settings.build, std::move(keys));
}

std::vector<SettingsKey> privilegedKeys(SettingsReader& reader, Privileges& privileges) {
  return {{"remotes", [&](const JsonValue& value) { readRemotes(reader, value, privileges.remotes); }},
          {"allowOptions", [&](const JsonValue& value) { privileges.allowedOptions = reader.texts(value); }},
          {"trustedFolders",
           [&](const JsonValue& value) { readTrustedFolders(reader, value, privileges.trustedFolders); }},
          {"confine", [&](const JsonValue& value) {
             // A mistyped value must not turn it off.
             privileges.confine = reader.boolean(value) || value.type != JsonType::Boolean;
           }}};
}

}  // namespace oclsp
