// The keys of each kind of settings.
#pragma once

#include "lsp/workspace/settings/settings_reader.hpp"

namespace oclsp {

/// Returns `keys` and the keys that say how to compile, such as "options" and "defines".
std::vector<SettingsKey> withBuildKeys(SettingsReader& reader, BuildSettings& build,
                                       std::vector<SettingsKey> keys);
/// The keys of oclsp.json, which schema/oclsp.schema.json describes too.
std::vector<SettingsKey> projectKeys(SettingsReader& reader, Settings& settings);
std::vector<SettingsKey> privilegedKeys(SettingsReader& reader, Privileges& privileges);

/// An item of a "source".
Fragment readFragment(SettingsReader& reader, const JsonValue& object);

/// Reads oclsp.recorded.json.
void readRecording(SettingsReader& reader, const JsonValue& root, Settings& settings);

}  // namespace oclsp
