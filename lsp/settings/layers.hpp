// The sources of settings that apply to one file, and how the stronger override the weaker.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lsp/settings/settings.hpp"

namespace oclsp {

using SettingsPtr = std::shared_ptr<const Settings>;

/// None is null: a source that is absent is empty.
struct Layers {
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
  /// The settings that hold the entry, whose strength it has.
  const Settings* entryOwner = nullptr;
};

Unit makeUnit(const Layers& layers, const std::string& path, const UnitDescription& description);
Program makeProgram(const Layers& layers, std::vector<Unit> units, const LinkSettings& link);

}  // namespace oclsp
