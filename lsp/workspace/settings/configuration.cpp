#include "lsp/workspace/settings/configuration.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/os/process.hpp"

namespace oclsp {
namespace {

/// Empty if the user has no home.
Path userSettingsPath() {
  const Path folder = userSettingsFolder();
  return folder.isAbsolute() ? (folder / "oclsp/config.json").canonical() : Path();
}

SettingsPtr share(Settings settings) {
  return std::make_shared<const Settings>(std::move(settings));
}

}  // namespace

Configuration::Configuration(MissingIncludes missingIncludes)
    : missingIncludes_(std::move(missingIncludes)), userPath_(userSettingsPath()) {}

void Configuration::setCommandLine(const CommandLineSettings& settings) {
  commandLine_ = share(parseCommandLine(settings));
  forgetResolved();
}

void Configuration::setEditorSettings(const Path& folder, const std::string& json) {
  editorJsonByFolder_[folder] = json;
  editorByFolder_[folder] = share(parseEditorSettings(folder.empty() ? workingDirectory() : folder, json));
  forgetResolved();
}

void Configuration::pickDevices(std::vector<std::string> selectors) {
  pickedDevices_ = std::move(selectors);
  forgetResolved();
}

bool Configuration::refresh() {
  const size_t changed =
      std::erase_if(files_, [](const auto& file) { return stampOf(file.first) != file.second.stamp; });
  if (changed > 0) forgetResolved();
  return changed > 0;
}

void Configuration::filesChanged() {
  forEachGlob([](const FilePattern& glob) { glob.forgetFiles(); });
  forgetResolved();
}

void Configuration::fileCameOrWent(const Path& path) {
  forEachGlob([&path](const FilePattern& glob) { glob.fileCameOrWent(path); });
  forgetResolved();
}

void Configuration::linksChanged() {
  files_.clear();
  forgetResolved();
  for (const auto& [folder, json] : std::exchange(editorJsonByFolder_, {})) setEditorSettings(folder, json);
}

void Configuration::noteSpelling(const Path& spelled) {
  if (links_.note(spelled, LinkOrigin::User)) forgetResolved();
}

void Configuration::noteFound(const std::vector<Path>& paths) {
  for (const Path& path : paths) {
    if (isSettingsFile(path)) {
      settingsFolders_.insert(path.parent());
    } else if (links_.note(path, LinkOrigin::Index)) {
      forgetResolved();
    }
  }
}

std::vector<ProgramPtr> Configuration::programsOrAlone(const SourceId& source) {
  if (!programsOf(source).empty()) return programsOf(source);
  return collect(inferredFor(source), std::bind_front(&Configuration::programWith, this, source));
}

std::vector<InferredBuildPtr> Configuration::inferredFor(const SourceId& source) {
  const auto found = inferred_.find(source);
  const bool hasAny = found != inferred_.end() && !found->second.empty() && infers(source);
  return hasAny ? found->second : std::vector<InferredBuildPtr>(1);
}

std::vector<ProgramPtr> Configuration::programsJoining(const SourceId& source) {
  std::vector<ProgramPtr> programs;
  for (std::vector<ProgramPtr>& group : groupsJoining(source))
    std::ranges::move(group, std::back_inserter(programs));
  return programs;
}

std::vector<std::vector<ProgramPtr>> Configuration::groupsJoining(const SourceId& source) {
  ResolvedSettings& nearest = resolvedFor(source);
  std::vector<std::vector<ProgramPtr>> groups = nearest.groupsJoining(source);
  // Settings in another folder may name the file too, as "../common.cl".
  for (const Path& folder : settingsFolders_) resolvedIn(folder);
  for (auto& [key, other] : resolved_) {
    if (groups.empty() && &other != &nearest) groups = other.groupsJoining(source);
  }
  return groups;
}

std::vector<Path> Configuration::filesFor(const SourceId& source) {
  std::vector<Path> files;
  for (const Settings* settings : resolvedForSourceOrFolder(source).layers().weakestFirst()) {
    if (!settings->path.empty()) files.insert(files.begin(), settings->path);
  }
  return files;
}

std::vector<Diagnostic> Configuration::problemsFor(const SourceId& source) {
  ResolvedSettings& resolved = resolvedForSourceOrFolder(source);
  std::vector<Diagnostic> problems = resolved.problems();
  for (const Settings* settings : resolved.layers().weakestFirst()) {
    const auto& origins = settings->forcedIncludeOrigins;
    if (origins.empty() || !missingIncludes_) continue;
    for (const auto& [name, reason] : missingIncludes_(source)) {
      if (const auto origin = origins.find(name); origin != origins.end()) {
        problems.push_back(settings->problem(
            Severity::Error, origin->second,
            fmt::format("cannot -include {}: {}", Path(name).displayFrom(settings->folder), reason)));
      }
    }
  }
  return problems;
}

void Configuration::forgetResolved() {
  resolvedByFolder_.clear();
  resolved_.clear();
}

void Configuration::forEachGlob(const std::function<void(const FilePattern&)>& visit) const {
  const auto visitThoseOf = [&](const Settings& settings) {
    for (const ProgramEntry& entry : settings.entries) std::ranges::for_each(entry.files, std::cref(visit));
  };
  for (const auto& [path, file] : files_) visitThoseOf(*file.settings);
  for (const auto& [folder, settings] : editorByFolder_) visitThoseOf(*settings);
}

SettingsPtr Configuration::fileAt(SettingsFile kind, const Path& path) {
  const auto [position, isNew] = files_.try_emplace(path);
  StampedSettings& file = position->second;
  if (isNew) {
    file.stamp = stampOf(path);
    file.settings = file.stamp.kind == FileKind::Missing ? none_ : share(readSettingsFile(kind, path));
  }
  return file.settings;
}

SettingsPtr Configuration::nearestFile(SettingsFile kind, std::string_view name, Path folder) {
  for (Path below; folder != below; below = std::exchange(folder, folder.parent())) {
    if (fileAt(kind, folder / name) != none_) return fileAt(kind, folder.canonical() / name);
  }
  return none_;
}

SettingsPtr Configuration::editorSettingsFor(const Path& folder) const {
  SettingsPtr deepest = none_;
  // A folder sorts after those above it, so the last match is the deepest.
  for (const auto& [root, settings] : editorByFolder_) {
    if (root.empty() || folder.isWithin(root)) deepest = settings;
  }
  return deepest;
}

CompilerSettings Configuration::compilerSettings() {
  CompilerSettings settings{remotes(), confines()};
  const Libraries given = libraries();
  if (!given.comgr.empty()) settings.libraries[OfflineVendor::Amd] = given.comgr.str();
  if (!given.ocloc.empty()) settings.libraries[OfflineVendor::Intel] = given.ocloc.str();
  return settings;
}

Privileges Configuration::privileges() {
  const SettingsPtr editor = editorSettingsFor({});
  const SettingsPtr user = fileAt(SettingsFile::User, userPath_);
  Privileges granted = editor->privileges;
  const Privileges& own = user->privileges;
  granted.linkTime = editor->linkTime ? editor->linkTime : user->linkTime;
  if (!granted.confine) granted.confine = own.confine;
  granted.libraries = granted.libraries.filledFrom(own.libraries);
  granted.remotes.insert(own.remotes.begin(), own.remotes.end());
  std::ranges::copy(own.trustedFolders, std::back_inserter(granted.trustedFolders));
  std::ranges::copy(own.allowedOptions, std::back_inserter(granted.allowedOptions));
  return granted;
}

ResolvedSettings& Configuration::resolvedIn(const Path& folder) {
  ResolvedSettings*& resolved = resolvedByFolder_[folder];
  if (resolved != nullptr) return *resolved;
  SettingsLayers layers{commandLine_,
                        nearestFile(SettingsFile::Project, projectFileName, folder),
                        nearestFile(SettingsFile::Recording, recordingFileName, folder),
                        editorSettingsFor(folder),
                        fileAt(SettingsFile::User, userPath_),
                        pickedDevices_,
                        privileges()};
  const std::tuple key(layers.project, layers.recording, layers.editor);
  resolved = &resolved_.try_emplace(key, std::move(layers), links_).first->second;
  return *resolved;
}

/// The settings of the source's own folder, unless it has no settings file and a link to it has better ones.
ResolvedSettings& Configuration::resolvedFor(const SourceId& source) {
  const auto strength = [&](const ResolvedSettings& resolved) {
    const SettingsLayers& layers = resolved.layers();
    return std::pair(layers.project != none_ || layers.recording != none_,
                     layers.editor != editorSettingsFor({}));
  };
  ResolvedSettings* best = &resolvedIn(source.file().parent());
  for (const Path& spelled : links_.to(source.file())) {
    if (strength(*best).first) break;
    if (ResolvedSettings& aboveLink = resolvedIn(spelled.parent()); strength(aboveLink) > strength(*best))
      best = &aboveLink;
  }
  return *best;
}

ResolvedSettings& Configuration::resolvedForSourceOrFolder(const SourceId& source) {
  return isFolder(source.file()) ? resolvedIn(source.file()) : resolvedFor(source);
}

bool isSettingsFile(const Path& path) {
  const std::string_view name = path.fileName();
  return name == projectFileName || name == recordingFileName ||
         (name == "config.json" && path == userSettingsPath());
}

}  // namespace oclsp
