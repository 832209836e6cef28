// Joins the settings from all places, and says how each source is built.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "base/os/files.hpp"
#include "lsp/workspace/settings/resolved_settings.hpp"

namespace oclsp {

/// Strongest first: a device picked in the editor, the command line, oclsp.json, oclsp.recorded.json, the
/// editor, the user's config.json. Files are read on first use and kept until `refresh`. Paths are canonical.
class Configuration {
 public:
  /// Gives the names of `-include` that the programs of a source cannot find, each with the reason.
  using MissingIncludes = std::function<std::map<std::string, std::string>(const SourceId& source)>;

  /// Without `missingIncludes`, such an option is not among the problems.
  explicit Configuration(MissingIncludes missingIncludes = {});
  Configuration(const Configuration&) = delete;
  Configuration& operator=(const Configuration&) = delete;

  void setCommandLine(const CommandLineSettings& settings);
  /// `json` is the section "oclsp", whose paths are relative to `folder`. It applies to the files below that
  /// folder. With an empty folder it applies to all other files, and only then may it hold the keys that are
  /// reserved for the user, such as "remotes".
  void setEditorSettings(const Path& folder, const std::string& json);
  /// Empty undoes the choice.
  void pickDevices(std::vector<std::string> selectors);
  /// Looks again at every settings file that was read or looked for. Returns whether any has changed.
  bool refresh();
  /// Forgets which files the globs matched. Call it when any file may have been created or deleted.
  void filesChanged();
  /// The same for one file. The globs need not search the disk again.
  void fileCameOrWent(const Path& path);
  /// A symbolic link to a folder is new or has a new target, so the paths in settings are resolved again.
  void linksChanged();
  /// Notes an absolute path as the user gave it. If it leads through a symbolic link to a file with no
  /// settings of its own, the settings above the link apply.
  void noteSpelling(const Path& spelled);
  /// The same for the paths that the index found. It also notes the settings files among them, whose entries
  /// may prepend files from any other folder.
  void noteFound(const std::vector<Path>& paths);

  /// The programs that an entry or a recording describes and that have `source` as a unit.
  std::vector<ProgramPtr> programsOf(const SourceId& source) {
    return resolvedFor(source).programsOf(source);
  }
  /// Whether entries select `source` only through a folder or a wildcard, and none of them links.
  bool onlyWildcardSelects(const SourceId& source) { return resolvedFor(source).onlyWildcardSelects(source); }
  /// The programs that have it not as a unit, but as a fragment or a named header of one.
  std::vector<ProgramPtr> programsJoining(const SourceId& source);
  /// The same, in a group for each entry and for each recorded variant.
  std::vector<std::vector<ProgramPtr>> groupsJoining(const SourceId& source);
  bool hasRecordedStrings(const SourceId& region) { return resolvedFor(region).hasRecordedStrings(region); }
  /// How the host built the string that it has under this name. See `HostFile::nameOf`.
  std::vector<ProgramPtr> recordingsOfString(const SourceId& region, const std::string& name) {
    return resolvedFor(region).recordingsOfString(region, name);
  }
  /// The source under the settings that apply to all files, with the first build that was inferred for it.
  ProgramPtr programAlone(const SourceId& source) { return programWith(source, inferredFor(source).front()); }
  /// The same with this build, which may be null.
  ProgramPtr programWith(const SourceId& source, const InferredBuildPtr& inferred) {
    return resolvedFor(source).programAlone(source, inferred);
  }
  /// `programsOf`, or if there are none `programAlone` and its further variants.
  std::vector<ProgramPtr> programsOrAlone(const SourceId& source);
  /// Whether the build of the source is to be learned from the host.
  bool infers(const SourceId& source) { return resolvedFor(source).infers() && programsOf(source).empty(); }
  /// One for each variant.
  void setInferred(const SourceId& source, std::vector<InferredBuildPtr> builds) {
    inferred_[source] = std::move(builds);
  }
  /// Never empty: where nothing was inferred, it has one null.
  std::vector<InferredBuildPtr> inferredFor(const SourceId& source);
  bool hasRecordedNeighbours(const SourceId& source) {
    return resolvedFor(source).hasRecordedNeighbours(source);
  }
  /// What comes before all the recorded files that lie beside the source.
  std::vector<Fragment> usualFragments(const SourceId& source) {
    return resolvedFor(source).usualFragments(source);
  }
  bool excludes(const SourceId& source) { return resolvedFor(source).excludes(source.file()); }

  /// The settings files that apply to a source or to a folder, strongest first.
  std::vector<Path> filesFor(const SourceId& source);
  /// Mistakes in the settings that apply to a source or to a folder. After an error its programs are not what
  /// the user meant, and must not be built. A problem that lies in no file is not `placed`, and has an empty
  /// source and text.
  std::vector<Diagnostic> problemsFor(const SourceId& source);
  Remotes remotes() { return privileges().remotes; }
  /// False if the user's own settings turn the confinement of drivers off.
  bool confines() { return privileges().confine.value_or(true); }
  Libraries libraries() { return privileges().libraries; }
  CompilerSettings compilerSettings();

 private:
  struct StampedSettings {
    FileStamp stamp;
    SettingsPtr settings;
  };

  void forgetResolved();
  void forEachGlob(const std::function<void(const FilePattern&)>& visit) const;
  SettingsPtr fileAt(SettingsFile kind, const Path& path);
  SettingsPtr nearestFile(SettingsFile kind, std::string_view name, Path folder);
  SettingsPtr editorSettingsFor(const Path& folder) const;
  Privileges privileges();
  ResolvedSettings& resolvedIn(const Path& folder);
  ResolvedSettings& resolvedFor(const SourceId& source);
  ResolvedSettings& resolvedForSourceOrFolder(const SourceId& source);

  MissingIncludes missingIncludes_;
  /// Stands for all settings that are absent.
  const SettingsPtr none_ = std::make_shared<const Settings>();
  const Path userPath_;
  SettingsPtr commandLine_ = none_;
  std::map<Path, SettingsPtr> editorByFolder_;
  std::map<Path, std::string> editorJsonByFolder_;
  std::vector<std::string> pickedDevices_;
  SymbolicLinks links_;
  std::map<SourceId, std::vector<InferredBuildPtr>> inferred_;
  /// The folders of the workspace that hold a settings file.
  std::set<Path> settingsFolders_;
  /// Every settings file that was looked for.
  std::map<Path, StampedSettings> files_;
  /// By the project's, the recording's and the editor's settings.
  std::map<std::tuple<SettingsPtr, SettingsPtr, SettingsPtr>, ResolvedSettings> resolved_;
  std::map<Path, ResolvedSettings*> resolvedByFolder_;
};

bool isSettingsFile(const Path& path);

}  // namespace oclsp
