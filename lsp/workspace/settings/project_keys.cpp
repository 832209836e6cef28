#include <algorithm>
#include <cstdlib>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/limits.hpp"
#include "base/os/process.hpp"
#include "base/strings.hpp"
#include "lsp/workspace/settings/keys.hpp"
#include "lsp/workspace/settings/lint_codes.hpp"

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

/// The macro that the key of `member` names, with `value`.
std::optional<MacroOption> readMacro(SettingsReader& reader, const JsonValue& member, JsonValue value) {
  MacroOption macro{member.key};
  value.key = member.key;
  const bool isNamed = mistakeIn(macro).empty();
  if (isNamed && value.type != JsonType::Null) macro.value = sourceTextOf(reader, value);
  const std::string mistake = mistakeIn(macro);
  if (mistake.empty()) return macro;
  reader.report(isNamed ? value.span : member.keySpan, mistake);
  return std::nullopt;
}

void readDefines(SettingsReader& reader, const JsonValue& object, BuildSettings& build) {
  for (const JsonValue* member : reader.members(object, R"({"TILE": 16})")) {
    const std::optional<MacroOption> macro = readMacro(reader, *member, *member);
    if (!macro) continue;
    build.macroOrigins[macro->name] = reader.locate(member->keySpan);
    build.macros.push_back(*macro);
  }
}

/// One entry for each combination, named after it.
std::vector<ProgramEntry> readMatrix(SettingsReader& reader, const JsonValue& object,
                                     const ProgramEntry& base) {
  std::vector<ProgramEntry> entries{base};
  for (const JsonValue* member : reader.members(object, R"({"PRECISION": [32, 64]})")) {
    if (member->type != JsonType::Array || member->items.empty()) {
      reader.report(member->span,
                    fmt::format("\"{}\" needs an array of its values, such as [32, 64]", member->key));
      continue;
    }
    if (entries.size() * member->items.size() > limits::matrixVariants) {
      reader.report(object.span, fmt::format("this matrix has more than the limit of {} combinations",
                                             limits::matrixVariants));
      return {base};
    }
    std::vector<MacroOption> macros;
    for (const JsonValue& item : member->items) {
      const std::optional<MacroOption> macro = readMacro(reader, *member, item);
      if (!macro) return {base};
      addOnce(macros, *macro);
    }
    for (const ProgramEntry& before : std::exchange(entries, {})) {
      for (const MacroOption& macro : macros) {
        ProgramEntry& entry = entries.emplace_back(before);
        entry.name += (entry.name.empty() ? "" : " ") + variantName(macro);
        entry.build.macros.push_back(macro);
        entry.build.macroOrigins[macro.name] = reader.locate(member->keySpan);
      }
    }
  }
  return entries;
}

/// The entry's file stands where a piece says "${file}", or else at the last piece that names it.
void readSource(SettingsReader& reader, const JsonValue& array, ProgramEntry& entry) {
  if (!entry.leading.empty())
    reader.report(array.keySpan, R"("source" gives all the pieces; move "prelude" and "prepend" into it)");
  std::vector<Fragment> pieces;
  std::vector<size_t> marked;
  std::vector<size_t> named;
  for (const JsonValue& item : reader.elements(array)) {
    const JsonValue* file = item.member("file");
    if (item.type == JsonType::Object && (file == nullptr) == (item.member("text") == nullptr))
      reader.report(item.span, R"(a piece of source needs either "file" or "text")");
    const Fragment piece = readFragment(reader, item);
    const auto namesIt = [&](const FilePattern& files) { return files.names(piece.source.file()); };
    if (file != nullptr && file->text == "${file}") marked.push_back(pieces.size());
    if (file != nullptr && std::ranges::any_of(entry.files, namesIt)) named.push_back(pieces.size());
    pieces.push_back(piece);
  }
  if (marked.size() > 1 || (marked.empty() && named.empty())) {
    if (array.type == JsonType::Array)
      reader.report(array.span,
                    R"("source" needs the piece {"file": "${file}"} once, for the entry's own file)");
    return;
  }
  const auto own =
      pieces.begin() + static_cast<std::ptrdiff_t>(marked.empty() ? named.back() : marked.front());
  entry.leading.assign(pieces.begin(), own);
  entry.trailing.assign(own + 1, pieces.end());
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

std::vector<ProgramEntry> readEntry(SettingsReader& reader, const JsonValue& object, size_t position) {
  ProgramEntry entry{.position = position};
  const JsonValue* matrix = nullptr;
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
      {"source", [&](const JsonValue& value) { readSource(reader, value, entry); }},
      {"matrix", [&](const JsonValue& value) { matrix = &value; }},
      {"link", [&](const JsonValue& value) { link = reader.boolean(value); }},
      {"library", [&](const JsonValue& value) { entry.link.library = reader.boolean(value); }},
      {"linkOptions", [&](const JsonValue& value) { reader.readLinkOptions(value, entry.link); }}};
  for (const char* name : {"devices", "exclude", "timeoutSeconds", "linkOn", "infer", "lints"})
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
  return matrix != nullptr ? readMatrix(reader, *matrix, entry) : std::vector{entry};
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

void readLints(SettingsReader& reader, const JsonValue& value, Settings& settings) {
  if (value.type == JsonType::Boolean) {
    settings.allLints = reader.boolean(value);
    return;
  }
  std::vector<SettingsKey> keys;
  const auto addKey = [&](std::string_view code) {
    keys.push_back({code, [&, code](const JsonValue& wanted) {
                      settings.lints[std::string(code)] = reader.boolean(wanted);
                    }});
  };
  for (const LintCode& lint : lintCodes) addKey(lint.code);
  for (const JsonValue* member : reader.members(value, R"({"double-literal": false}, or false)")) {
    if (member->key.starts_with("-W")) addKey(member->key);
  }
  if (value.type == JsonType::Object) reader.readObject(value, "\"lints\"", keys);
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

Path withHomeExpanded(const std::string& written) {
  const Path home = homeFolder();
  const bool inHome = !home.empty() && (written == "~" || Path(written).str().starts_with("~/"));
  return Path(inHome ? home.str() + written.substr(1) : written);
}

void readTrustedFolders(SettingsReader& reader, const JsonValue& value, std::vector<Path>& folders) {
  for (const JsonValue* item : reader.strings(value)) {
    const Path folder = withHomeExpanded(item->text);
    if (folder.isAbsolute()) {
      folders.push_back(folder.canonical());
    } else {
      reader.report(item->span, R"(a trusted folder needs its full path, such as "~/src/my-project")");
    }
  }
}

/// A relative path would lead into whichever project is open.
void readLibraries(SettingsReader& reader, const JsonValue& object, Libraries& libraries) {
  const auto into = [&reader](Path& library) {
    return [&reader, &library](const JsonValue& value) {
      const Path path = withHomeExpanded(reader.string(value));
      if (path.isAbsolute()) {
        library = path;
      } else if (!path.empty()) {
        reader.report(value.span,
                      fmt::format(R"("{}" needs the full path of the library's file)", value.key));
      }
    };
  };
  reader.readObject(object, "\"libraries\"",
                    {{"libclang", into(libraries.libclang)},
                     {"comgr", into(libraries.comgr)},
                     {"ocloc", into(libraries.ocloc)}});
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
    size_t position = 0;
    for (const JsonValue& item : reader.elements(value))
      std::ranges::move(readEntry(reader, item, position++), std::back_inserter(settings.entries));
  };
  std::vector<SettingsKey> keys = {
      {"$schema"},
      {"devices", readDevices},
      {"exclude", [&](const JsonValue& value) { settings.excluded = readPatterns(reader, value); }},
      {"timeoutSeconds", [&](const JsonValue& value) { readTimeout(reader, value, settings); }},
      {"linkOn", [&](const JsonValue& value) { readLinkTime(reader, value, settings); }},
      {"infer", [&](const JsonValue& value) { settings.infer = reader.boolean(value); }},
      {"lints", [&](const JsonValue& value) { readLints(reader, value, settings); }},
      {"programs", readPrograms}};
  for (const char* name :
       {"files", "prelude", "prepend", "source", "matrix", "link", "library", "linkOptions"})
    keys.push_back({.name = name, .home = "in an entry of \"programs\""});
  return withBuildKeys(reader, settings.build, std::move(keys));
}

std::vector<SettingsKey> privilegedKeys(SettingsReader& reader, Privileges& privileges) {
  return {{"remotes", [&](const JsonValue& value) { readRemotes(reader, value, privileges.remotes); }},
          {"allowOptions", [&](const JsonValue& value) { privileges.allowedOptions = reader.texts(value); }},
          {"trustedFolders",
           [&](const JsonValue& value) { readTrustedFolders(reader, value, privileges.trustedFolders); }},
          {"libraries", [&](const JsonValue& value) { readLibraries(reader, value, privileges.libraries); }},
          {"confine", [&](const JsonValue& value) {
             // A mistyped value must not turn it off.
             privileges.confine = reader.boolean(value) || value.type != JsonType::Boolean;
           }}};
}

}  // namespace oclsp
