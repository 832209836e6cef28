// What one source of settings says, before it is joined with the others. Paths are canonical.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lsp/diagnostics/diagnostic.hpp"
#include "lsp/settings/file_pattern.hpp"
#include "lsp/source/program.hpp"

namespace oclsp {

constexpr std::string_view projectFileName = "oclsp.json";
constexpr std::string_view recordingFileName = "oclsp.recorded.json";
constexpr int recordingVersion = 1;

/// An option for the driver that has not yet met the allowlist.
struct WrittenOption {
  std::vector<std::string> words;
  std::optional<Location> origin;
};

/// The keys that both the top level and an entry may have.
struct BuildSettings {
  std::vector<WrittenOption> options;
  std::vector<MacroOption> macros;
  std::vector<std::string> includeDirs;
  std::vector<std::string> forcedIncludes;
  std::vector<std::string> ignoredIncludes;
  std::map<std::string, std::string> replacements;
  /// Where the value that counts is given, by the macro's name and by the word.
  std::map<std::string, std::optional<Location>> macroOrigins;
  std::map<std::string, std::optional<Location>> replacementOrigins;
};

struct LinkSettings {
  std::vector<WrittenOption> options;
  bool library = false;
};

/// An item of "programs".
struct ProgramEntry {
  std::string name;
  std::vector<FilePattern> files;
  /// The prelude, and then the files of "prepend".
  std::vector<Fragment> leading;
  BuildSettings build;
  LinkSettings link;
  bool linksFiles = false;
};

struct RecordedUnit {
  std::string path;
  std::vector<Fragment> fragments;
  std::map<std::string, Fragment> headers;
  BuildSettings build;

  /// The fragments and headers that are files.
  std::vector<const Fragment*> files() const;
};

struct RecordedProgram {
  std::string device;
  std::vector<RecordedUnit> units;
  LinkSettings link;
};

/// The keys that count only in the user's own settings.
struct Privileges {
  Remotes remotes;
  std::vector<std::string> allowedOptions;
  std::vector<std::string> trustedFolders;
  std::optional<bool> confine;
  /// The user's own "linkOn". A project can only make links rarer.
  std::optional<LinkTime> linkTime;
};

struct Settings {
  /// Empty unless they come from a file.
  std::string path;
  /// What `${root}` stands for.
  std::string folder;
  /// How a message names them, such as "the editor's settings".
  std::string description;

  std::vector<std::string> devices;
  BuildSettings build;
  std::vector<FilePattern> excluded;
  std::optional<std::chrono::milliseconds> timeout;
  std::optional<LinkTime> linkTime;
  std::vector<ProgramEntry> entries;
  std::vector<RecordedProgram> recorded;
  Privileges privileges;
  /// Where each of the `forcedIncludes`, of the top level or of a program, is first given.
  std::map<std::string, std::optional<Location>> forcedIncludeOrigins;
  /// The mistakes that the text alone shows.
  std::vector<Diagnostic> problems;

  /// A problem at `origin`, or without one a problem that says in which settings it lies.
  Diagnostic problem(Severity severity, const std::optional<Location>& origin,
                     std::string_view message) const;
};

enum class SettingsFile { Project, Recording, User };

struct CommandLineSettings;

/// These never fail: what is wrong is in `problems`.
Settings readSettingsFile(SettingsFile kind, const std::string& path);
Settings parseSettingsFile(SettingsFile kind, const std::string& path, const TextPtr& text);
Settings parseEditorSettings(const std::string& folder, const std::string& json);
Settings parseCommandLine(const CommandLineSettings& flags);

std::chrono::milliseconds timeoutOf(double seconds);
/// The warning for a privileged key in a project's settings.
std::string ignoredPrivilegeMessage(std::string_view key);

}  // namespace oclsp
