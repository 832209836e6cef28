// The keys of each kind of settings.
#pragma once

#include "lsp/settings/reader.hpp"

namespace oclsp {

/// Adds those that say how to compile.
std::vector<Key> withBuildKeys(SettingsReader& reader, BuildSettings& build, std::vector<Key> keys);
/// The keys of oclsp.json, which schema/oclsp.schema.json describes too.
std::vector<Key> projectKeys(SettingsReader& reader, Settings& settings);
std::vector<Key> privilegedKeys(SettingsReader& reader, Privileges& privileges);

/// Reads oclsp.recorded.json.
void readRecording(SettingsReader& reader, const JsonValue& root, Settings& settings);

}  // namespace oclsp
