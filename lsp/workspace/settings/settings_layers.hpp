// All the settings that apply to one file, and how the stronger override the weaker.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lsp/workspace/settings/settings.hpp"

namespace oclsp {

using SettingsPtr = std::shared_ptr<const Settings>;

/// No pointer is null: settings that are absent are empty.
struct SettingsLayers {
  SettingsPtr commandLine;
  SettingsPtr project;
  SettingsPtr recording;
  SettingsPtr editor;
  SettingsPtr user;
  std::vector<std::string> pickedDevices;
  /// From the user's own settings alone.
  Privileges privileges;

  std::vector<const Settings*> weakestFirst() const {
    return {user.get(), editor.get(), recording.get(), project.get(), commandLine.get()};
  }
};

/// What describes one unit, beyond the top-level keys. Each may be null.
struct UnitDescription {
  const RecordedUnit* recorded = nullptr;
  const ProgramEntry* entry = nullptr;
  /// The layer that holds the entry. The entry overrides that layer, and stronger layers override the entry.
  const Settings* entryOwner = nullptr;
  /// All settings override it.
  const InferredBuild* inferred = nullptr;
};

Unit makeUnit(const SettingsLayers& layers, const SourceId& source, const UnitDescription& description);
Program makeProgram(const SettingsLayers& layers, std::vector<Unit> units, const LinkSettings& link);

}  // namespace oclsp
