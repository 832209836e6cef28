// How a host builds a program: everything but the text of the files.
#pragma once

#include <algorithm>
#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/limits.hpp"
#include "driver/client/devices.hpp"
#include "lsp/source/location.hpp"

namespace oclsp {

/// A piece of a unit's main source: a file, or text that the host makes. Each ends its line.
struct Fragment {
  /// Empty for generated text.
  std::string path;
  std::string text;
  /// Where the settings give it.
  std::optional<Location> origin;

  bool operator==(const Fragment&) const = default;
};

/// One allowed option, with its value, as the driver gets it. Never -D, -U, -I or -include.
struct DriverOption {
  std::string text;
  std::optional<Location> origin;

  bool operator==(const DriverOption&) const = default;
};

struct MacroOption {
  /// With its parameters, if it has any: "TILE" or "MAX(a,b)".
  std::string name;
  /// Empty for -U. A bare -D gives "1".
  std::optional<std::string> value;

  bool operator==(const MacroOption&) const = default;
};

/// One call of the compiler. Paths are canonical.
struct Unit {
  /// The file that the unit is known by, which is one of its fragments.
  std::string path;
  std::vector<Fragment> fragments;
  std::vector<DriverOption> options;
  /// Later ones win.
  std::vector<MacroOption> macros;
  std::vector<std::string> includeDirs;
  /// From -include, as spelled there unless the file was found beside the settings.
  std::vector<std::string> forcedIncludes;
  /// Headers that the host embeds, by the name that `#include` spells. They are looked for first.
  std::map<std::string, Fragment> namedHeaders;
  /// Globs on the name that `#include` spells.
  std::vector<std::string> ignoredIncludes;
  std::map<std::string, std::string> replacements;
  /// The folder of the settings that apply, if any. It counts as a workspace root for includes.
  std::string settingsFolder;

  bool operator==(const Unit&) const = default;
};

/// From the most frequent to the rarest.
enum class LinkTime { OpenAndSave, Save, Never };

struct Program {
  /// Tells it from other programs of the same file. Empty if there are none and it has no name.
  std::string variant;
  /// Compiled apart and linked together.
  std::vector<Unit> units;
  std::vector<DriverOption> linkOptions;
  bool library = false;
  /// An entry of the settings or a recording describes it, so oclsp need not guess what it links with.
  bool described = false;
  DeviceQuery devices;
  std::chrono::milliseconds timeout = limits::defaultBuildTime;
  LinkTime linkTime = LinkTime::OpenAndSave;
  /// Its files and its settings all lie in the user's "trustedFolders".
  bool trusted = false;

  /// The unit that is the file itself, or else the first.
  const Unit& unitFor(const std::string& path) const {
    const auto own = std::ranges::find(units, path, &Unit::path);
    return own != units.end() ? *own : units.front();
  }

  bool operator==(const Program&) const = default;
};

using ProgramPtr = std::shared_ptr<const Program>;

}  // namespace oclsp
