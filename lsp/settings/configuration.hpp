// Joins all sources of settings, and says how each file is built.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lsp/diagnostics/diagnostic.hpp"
#include "lsp/source/program.hpp"

namespace oclsp {

/// The flags of `oclsp check`. Paths are relative to the working directory.
struct CommandLineSettings {
  std::vector<std::string> devices;
  std::vector<std::string> includeDirs;
  /// NAME or NAME=VALUE.
  std::vector<std::string> defines;
  std::string options;
  std::optional<double> timeoutSeconds;
};

/// Strongest first: a device picked in the editor, the command line, oclsp.json, oclsp.recorded.json, the
/// editor, the user's config.json. Files are read on first use and kept until `refresh`. Paths are canonical.
class Configuration {
 public:
  /// Gives the names of `-include` that the programs of a file cannot find, each with the reason.
  using MissingIncludes = std::function<std::map<std::string, std::string>(const std::string& path)>;

  /// Without `missingIncludes`, such an option is not among the problems.
  explicit Configuration(MissingIncludes missingIncludes = {});
  ~Configuration();

  void setCommandLine(const CommandLineSettings& settings);
  /// `json` is the section "oclsp", whose paths are relative to `folder`. It applies to the files below that
  /// folder; with an empty folder, to all others, and only then may it hold the user's own keys ("remotes").
  void setEditorSettings(const std::string& folder, const std::string& json);
  /// Empty undoes the choice.
  void pickDevices(std::vector<std::string> selectors);
  /// Looks again at every settings file that was read or looked for. Returns whether any has changed.
  bool refresh();
  /// Forgets which files the globs matched. Call it when any may have been created or deleted.
  void filesChanged();
  /// The same for one file, which spares the globs another search.
  void fileCameOrWent(const std::string& path);
  /// A symbolic link to a folder is new, or leads elsewhere, and so may the paths in settings.
  void linksChanged();
  /// An absolute path as the user gave it. If it leads through a symbolic link to a file with no settings of
  /// its own, those above the link apply.
  void noteSpelling(const std::string& spelled);
  /// The same for paths that were met in the workspace. A settings file among them may join files from any
  /// folder.
  void noteFound(const std::vector<std::string>& paths);

  /// The programs that an entry or a recording describes and that have `path` as a unit.
  std::vector<ProgramPtr> programsOf(const std::string& path);
  /// Whether only a folder or a wildcard, in entries that do not link, makes `path` a program.
  bool onlySweepsUp(const std::string& path);
  /// Those that have it only as a further fragment, or as a named header.
  std::vector<ProgramPtr> programsJoining(const std::string& path);
  /// The same, in a group for each entry and for each recorded variant.
  std::vector<std::vector<ProgramPtr>> groupsJoining(const std::string& path);
  /// The file by itself, under the settings that apply to all files.
  ProgramPtr programAlone(const std::string& path);
  bool excludes(const std::string& path);

  /// The settings files that apply to `path`.
  std::vector<std::string> filesFor(const std::string& path);
  /// Mistakes in what applies to `path`. After an error its programs are not what the user meant, and must
  /// not be built. A problem that lies in no file is not `placed`, and has an empty path and text.
  std::vector<Diagnostic> problemsFor(const std::string& path);
  Remotes remotes();
  /// False if the user's own settings turn the confinement of drivers off.
  bool confines();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

bool isSettingsFile(std::string_view path);

}  // namespace oclsp
