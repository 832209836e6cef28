#include "lsp/settings/configuration.hpp"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "base/files.hpp"
#include "base/paths.hpp"
#include "lsp/settings/scope.hpp"

namespace oclsp {
namespace {

/// Empty if the user has no home.
std::string userSettingsPath() {
  const char* configHome = std::getenv("XDG_CONFIG_HOME");
  if (configHome != nullptr && isAbsolute(configHome))
    return canonicalPath(joinPath(configHome, "oclsp/config.json"));
  const char* home = std::getenv("HOME");
  return home != nullptr && isAbsolute(home) ? canonicalPath(joinPath(home, ".config/oclsp/config.json"))
                                             : "";
}

SettingsPtr share(Settings settings) {
  return std::make_shared<const Settings>(std::move(settings));
}

std::string folderOf(const std::string& path) {
  return isAbsolute(path) ? std::string(parentOf(path)) : "";
}

}  // namespace

struct Configuration::State {
  struct File {
    FileStamp stamp;
    SettingsPtr settings;
  };

  const SettingsPtr none = share({});
  const std::string userPath = userSettingsPath();
  SettingsPtr commandLine = none;
  std::map<std::string, SettingsPtr> editorByFolder;
  std::map<std::string, std::string> editorJsonByFolder;
  std::vector<std::string> pickedDevices;
  MissingIncludes missingIncludes;
  Links links;
  /// The folders of the workspace that hold a settings file.
  std::set<std::string> settingsFolders;
  /// Every settings file that was looked for.
  std::map<std::string, File> files;
  /// By the project's, the recording's and the editor's settings.
  std::map<std::tuple<SettingsPtr, SettingsPtr, SettingsPtr>, Scope> scopes;
  std::map<std::string, Scope*> scopeByFolder;

  void forgetScopes() {
    scopeByFolder.clear();
    scopes.clear();
  }

  template <typename Visit>
  void forEachGlob(Visit visit) const {
    const auto visitThoseOf = [&](const Settings& settings) {
      for (const ProgramEntry& entry : settings.entries) std::ranges::for_each(entry.files, visit);
    };
    for (const auto& [path, file] : files) visitThoseOf(*file.settings);
    for (const auto& [folder, settings] : editorByFolder) visitThoseOf(*settings);
  }

  SettingsPtr fileAt(SettingsFile kind, const std::string& path) {
    const auto [position, isNew] = files.try_emplace(path);
    File& file = position->second;
    if (isNew) {
      file.stamp = stampOf(path);
      file.settings = file.stamp.kind == FileKind::Missing ? none : share(readSettingsFile(kind, path));
    }
    return file.settings;
  }

  SettingsPtr nearestFile(SettingsFile kind, std::string_view name, std::string_view folder) {
    for (; !folder.empty(); folder = folder == "/" ? "" : parentOf(folder)) {
      if (fileAt(kind, joinPath(folder, name)) != none)
        return fileAt(kind, joinPath(canonicalPath(folder), name));
    }
    return none;
  }

  /// A deeper folder sorts after those above it.
  SettingsPtr editorSettingsFor(const std::string& folder) const {
    SettingsPtr deepest = none;
    for (const auto& [root, settings] : editorByFolder) {
      if (root.empty() || isWithin(folder, root)) deepest = settings;
    }
    return deepest;
  }

  Privileges privileges() {
    const SettingsPtr editor = editorSettingsFor("");
    const SettingsPtr user = fileAt(SettingsFile::User, userPath);
    Privileges granted = editor->privileges;
    const Privileges& own = user->privileges;
    granted.linkTime = editor->linkTime ? editor->linkTime : user->linkTime;
    if (!granted.confine) granted.confine = own.confine;
    granted.trustedFolders.insert(granted.trustedFolders.end(), own.trustedFolders.begin(),
                                  own.trustedFolders.end());
    granted.remotes.insert(own.remotes.begin(), own.remotes.end());
    granted.allowedOptions.insert(granted.allowedOptions.end(), own.allowedOptions.begin(),
                                  own.allowedOptions.end());
    return granted;
  }

  Scope& scopeIn(const std::string& folder) {
    Scope*& scope = scopeByFolder[folder];
    if (scope != nullptr) return *scope;
    Layers layers{commandLine,
                  nearestFile(SettingsFile::Project, projectFileName, folder),
                  nearestFile(SettingsFile::Recording, recordingFileName, folder),
                  editorSettingsFor(folder),
                  fileAt(SettingsFile::User, userPath),
                  pickedDevices,
                  privileges()};
    const std::tuple key(layers.project, layers.recording, layers.editor);
    scope = &scopes.try_emplace(key, std::move(layers), links).first->second;
    return *scope;
  }

  Scope& scopeOf(const std::string& path) {
    const auto strength = [&](const Scope& scope) {
      const Layers& layers = scope.layers();
      return std::pair(layers.project != none || layers.recording != none,
                       layers.editor != editorSettingsFor(""));
    };
    Scope* best = &scopeIn(folderOf(path));
    for (const std::string& spelled : links.to(path)) {
      if (strength(*best).first) break;
      if (Scope& aboveLink = scopeIn(folderOf(spelled)); strength(aboveLink) > strength(*best))
        best = &aboveLink;
    }
    return *best;
  }

  Scope& scopeOfFileOrFolder(const std::string& path) {
    return isAbsolute(path) && stampOf(path).kind == FileKind::Folder ? scopeIn(path) : scopeOf(path);
  }
};

Configuration::Configuration(MissingIncludes missingIncludes) : state_(std::make_unique<State>()) {
  state_->missingIncludes = std::move(missingIncludes);
}

Configuration::~Configuration() = default;

void Configuration::setCommandLine(const CommandLineSettings& settings) {
  state_->commandLine = share(parseCommandLine(settings));
  state_->forgetScopes();
}

void Configuration::setEditorSettings(const std::string& folder, const std::string& json) {
  state_->editorJsonByFolder[folder] = json;
  state_->editorByFolder[folder] =
      share(parseEditorSettings(folder.empty() ? workingDirectory() : folder, json));
  state_->forgetScopes();
}

void Configuration::pickDevices(std::vector<std::string> selectors) {
  state_->pickedDevices = std::move(selectors);
  state_->forgetScopes();
}

bool Configuration::refresh() {
  const size_t changed =
      std::erase_if(state_->files, [](const auto& file) { return stampOf(file.first) != file.second.stamp; });
  if (changed > 0) state_->forgetScopes();
  return changed > 0;
}

void Configuration::filesChanged() {
  state_->forEachGlob([](const FilePattern& glob) { glob.forgetFiles(); });
  state_->forgetScopes();
}

void Configuration::fileCameOrWent(const std::string& path) {
  state_->forEachGlob([&path](const FilePattern& glob) { glob.fileCameOrWent(path); });
  state_->forgetScopes();
}

void Configuration::linksChanged() {
  state_->files.clear();
  state_->forgetScopes();
  for (const auto& [folder, json] : std::exchange(state_->editorJsonByFolder, {}))
    setEditorSettings(folder, json);
}

void Configuration::noteSpelling(const std::string& spelled) {
  if (state_->links.note(spelled, Links::Source::User)) state_->forgetScopes();
}

void Configuration::noteFound(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    if (isSettingsFile(path)) {
      state_->settingsFolders.insert(folderOf(path));
    } else if (state_->links.note(path, Links::Source::Workspace)) {
      state_->forgetScopes();
    }
  }
}

std::vector<ProgramPtr> Configuration::programsOf(const std::string& path) {
  return state_->scopeOf(path).programsOf(path);
}

bool Configuration::onlySweepsUp(const std::string& path) {
  return state_->scopeOf(path).onlySweepsUp(path);
}

std::vector<ProgramPtr> Configuration::programsJoining(const std::string& path) {
  std::vector<ProgramPtr> programs;
  for (std::vector<ProgramPtr>& group : groupsJoining(path))
    std::ranges::move(group, std::back_inserter(programs));
  return programs;
}

std::vector<std::vector<ProgramPtr>> Configuration::groupsJoining(const std::string& path) {
  Scope& nearest = state_->scopeOf(path);
  std::vector<std::vector<ProgramPtr>> groups = nearest.programsJoining(path);
  // Settings in another folder may name the file too, as "../common.cl".
  for (const std::string& folder : state_->settingsFolders) state_->scopeIn(folder);
  for (auto& [key, scope] : state_->scopes) {
    if (groups.empty() && &scope != &nearest) groups = scope.programsJoining(path);
  }
  return groups;
}

ProgramPtr Configuration::programAlone(const std::string& path) {
  return state_->scopeOf(path).programAlone(path);
}

bool Configuration::excludes(const std::string& path) {
  return state_->scopeOf(path).excludes(path);
}

std::vector<std::string> Configuration::filesFor(const std::string& path) {
  std::vector<std::string> files;
  for (const Settings* settings : state_->scopeOfFileOrFolder(path).layers().weakestFirst()) {
    if (!settings->path.empty()) files.insert(files.begin(), settings->path);
  }
  return files;
}

std::vector<Diagnostic> Configuration::problemsFor(const std::string& path) {
  Scope& scope = state_->scopeOfFileOrFolder(path);
  std::vector<Diagnostic> problems = scope.problems();
  for (const Settings* settings : scope.layers().weakestFirst()) {
    const auto& origins = settings->forcedIncludeOrigins;
    if (origins.empty() || !state_->missingIncludes) continue;
    for (const auto& [name, reason] : state_->missingIncludes(path)) {
      if (const auto origin = origins.find(name); origin != origins.end()) {
        problems.push_back(settings->problem(
            Severity::Error, origin->second,
            fmt::format("cannot -include {}: {}", displayPath(name, settings->folder), reason)));
      }
    }
  }
  return problems;
}

Remotes Configuration::remotes() {
  return state_->privileges().remotes;
}

bool Configuration::confines() {
  return state_->privileges().confine.value_or(true);
}

bool isSettingsFile(std::string_view path) {
  const std::string_view name = fileNameOf(path);
  return name == projectFileName || name == recordingFileName ||
         (name == "config.json" && path == userSettingsPath());
}

}  // namespace oclsp
