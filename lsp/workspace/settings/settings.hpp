// The settings from one place, such as a file or the editor, before they are joined with the others. Paths
// are canonical.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/encoding.hpp"
#include "driver/compiler.hpp"
#include "lsp/diagnostics/diagnostic.hpp"
#include "lsp/preprocess/program.hpp"
#include "lsp/workspace/settings/file_pattern.hpp"

namespace oclsp {

constexpr std::string_view projectFileName = "oclsp.json";
constexpr std::string_view recordingFileName = "oclsp.recorded.json";
constexpr int recordingVersion = 1;

/// An option for the driver, not yet checked against the allowlist.
struct WrittenOption {
  std::vector<std::string> words;
  std::optional<Location> origin;
};

/// The keys that both the top level and an entry may have.
struct BuildSettings {
  std::vector<WrittenOption> options;
  std::vector<MacroOption> macros;
  std::vector<Path> includeDirs;
  std::vector<std::string> forcedIncludes;
  std::vector<std::string> ignoredIncludes;
  std::map<std::string, std::string> replacements;
  /// Where the last value is written, for each macro and for each replaced word.
  std::map<std::string, std::optional<Location>> macroOrigins;
  std::map<std::string, std::optional<Location>> replacementOrigins;

  bool empty() const;
};

struct LinkSettings {
  std::vector<WrittenOption> options;
  bool library = false;
};

/// An item of "programs", or one combination of its "matrix".
struct ProgramEntry {
  std::string name;
  /// The item's index.
  size_t position = 0;
  std::vector<FilePattern> files;
  /// What comes before and after each of the files: the prelude and "prepend", or else the "source".
  std::vector<Fragment> leading;
  std::vector<Fragment> trailing;
  BuildSettings build;
  LinkSettings link;
  bool linksFiles = false;

  /// The leading and the trailing ones.
  std::vector<Fragment> fragments() const;
};

struct RecordedUnit {
  SourceId source;
  std::vector<Fragment> fragments;
  std::map<std::string, Fragment> headers;
  BuildSettings build;
  /// If its source is host code, which of the strings there.
  std::string string;

  /// The fragments and headers that are files.
  std::vector<const Fragment*> files() const;
};

struct RecordedProgram {
  std::string device;
  std::vector<RecordedUnit> units;
  LinkSettings link;
};

/// The full paths of libraries that oclsp loads, as the user wrote them. Where one is empty, oclsp searches.
struct Libraries {
  Path libclang;
  Path comgr;
  Path ocloc;

  /// Takes from `weaker` those that are empty here.
  Libraries filledFrom(const Libraries& weaker) const;
  bool operator==(const Libraries&) const = default;
};

/// The keys that count only in the user's own settings.
struct Privileges {
  Remotes remotes;
  std::vector<std::string> allowedOptions;
  std::vector<Path> trustedFolders;
  std::optional<bool> confine;
  Libraries libraries;
  /// The user's own "linkOn". A project may ask to link less often than this, but not more often.
  std::optional<LinkTime> linkTime;
};

struct Settings {
  /// Empty unless they come from a file.
  Path path;
  /// What `${root}` stands for.
  Path folder;
  /// How a message names them, such as "the editor's settings".
  std::string description;

  std::vector<std::string> devices;
  BuildSettings build;
  std::vector<FilePattern> excluded;
  std::optional<std::chrono::milliseconds> timeout;
  std::optional<LinkTime> linkTime;
  std::optional<bool> infer;
  /// "lints" is one or the other.
  std::optional<bool> allLints;
  std::map<std::string, bool> lints;
  std::vector<ProgramEntry> entries;
  std::vector<RecordedProgram> recorded;
  Privileges privileges;
  /// Where each of the `forcedIncludes`, of the top level or of a program, is first given.
  std::map<std::string, std::optional<Location>> forcedIncludeOrigins;
  /// The mistakes that can be found without looking at the disk or at other settings.
  std::vector<Diagnostic> problems;

  /// Makes a problem at `origin`. With no origin, its message says which settings are meant.
  Diagnostic problem(Severity severity, const std::optional<Location>& origin,
                     std::string_view message) const;
};

enum class SettingsFile { Project, Recording, User };

/// The flags of `oclsp check`. Paths are relative to the working directory.
struct CommandLineSettings {
  std::vector<std::string> devices;
  std::vector<std::string> includeDirs;
  /// NAME or NAME=VALUE.
  std::vector<std::string> defines;
  std::string options;
  std::optional<double> timeoutSeconds;
};

struct SettingsText {
  DecodedText decoded;
  bool isWindows1252 = false;
};

/// As `readText`, but a file in Windows-1252 is read too, because version 0.1 accepted that for settings.
SettingsText readSettingsText(const Path& path);

/// These never fail: what is wrong is in `problems`.
Settings readSettingsFile(SettingsFile kind, const Path& path);
Settings parseSettingsFile(SettingsFile kind, const Path& path, const TextPtr& text);
Settings parseEditorSettings(const Path& folder, const std::string& json);
Settings parseCommandLine(const CommandLineSettings& flags);

std::chrono::milliseconds timeoutOf(double seconds);
/// The file of the user's own settings, as messages name it.
std::string_view ownSettingsName();
/// The warning for a privileged key in a project's settings.
std::string ignoredPrivilegeMessage(std::string_view key);

}  // namespace oclsp
