// How a host builds a program: everything but the text of the files.
#pragma once

#include <algorithm>
#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/limits.hpp"
#include "driver/device/device_query.hpp"
#include "lsp/syntax/location.hpp"

namespace oclsp {

/// A piece of a unit's main source: one of the user's sources, or text that the host generates. A line break
/// is added after each.
struct Fragment {
  /// Empty for generated text.
  SourceId source;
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

/// Separated by spaces.
inline std::string joinOptions(std::span<const DriverOption> options) {
  std::string joined;
  for (const DriverOption& option : options) joined.append(joined.empty() ? "" : " ").append(option.text);
  return joined;
}

struct MacroOption {
  /// With its parameters, if it has any: "TILE" or "MAX(a,b)".
  std::string name;
  /// Empty for -U. A bare -D gives "1".
  std::optional<std::string> value;

  bool operator==(const MacroOption&) const = default;
};

/// One call of the compiler. Paths are canonical.
struct Unit {
  /// The fragment that the unit is named after.
  SourceId source;
  std::vector<Fragment> fragments;
  std::vector<DriverOption> options;
  /// Later ones win.
  std::vector<MacroOption> macros;
  std::vector<Path> includeDirs;
  /// From -include, as spelled there unless the file was found beside the settings.
  std::vector<std::string> forcedIncludes;
  /// Headers that the host embeds, by the name that `#include` spells. They are looked for first.
  std::map<std::string, Fragment> namedHeaders;
  /// Globs on the name that `#include` spells.
  std::vector<std::string> ignoredIncludes;
  std::map<std::string, std::string> replacements;
  /// The folder of the settings that apply, if any. It counts as a workspace root for includes.
  Path settingsFolder;

  bool operator==(const Unit&) const = default;
};

/// From the most frequent to the rarest.
enum class LinkTime { OpenAndSave, Save, Never };

/// What says how a program is built, from the weakest to the strongest.
enum class ProgramOrigin { Default, Host, Recording, Settings };

struct LintSettings {
  bool enabled = true;
  /// These win over `enabled`.
  std::map<std::string, bool, std::less<>> byCode;

  bool wants(std::string_view code) const {
    const auto given = byCode.find(code);
    return given != byCode.end() ? given->second : enabled;
  }
  bool wantsAny() const {
    return enabled || std::ranges::any_of(byCode, [](const auto& each) { return each.second; });
  }
  bool operator==(const LintSettings&) const = default;
};

struct InferredBuild;

struct Program {
  /// Distinguishes it from the other programs of the same source. May be empty if there are none.
  std::string variant;
  /// Compiled apart and linked together.
  std::vector<Unit> units;
  std::vector<DriverOption> linkOptions;
  bool library = false;
  /// An entry of the settings or a recording describes it, so oclsp need not guess what it links with.
  bool described = false;
  ProgramOrigin origin = ProgramOrigin::Default;
  /// Set if the host's code was asked how it is built. Then it has one unit.
  std::shared_ptr<const InferredBuild> inferred;
  DeviceQuery devices;
  std::chrono::milliseconds timeout = limits::defaultBuildTime;
  LinkTime linkTime = LinkTime::OpenAndSave;
  LintSettings lints;
  /// Its files and its settings all lie in the user's "trustedFolders".
  bool trusted = false;

  /// The unit named after `source`, or else the first.
  const Unit& unitFor(const SourceId& source) const {
    const auto own = std::ranges::find(units, source, &Unit::source);
    return own != units.end() ? *own : units.front();
  }

  bool operator==(const Program&) const = default;
};

using ProgramPtr = std::shared_ptr<const Program>;

}  // namespace oclsp
