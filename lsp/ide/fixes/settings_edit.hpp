// Adds to the text of oclsp.json, and leaves its comments and layout as they are.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lsp/ide/edit.hpp"
#include "lsp/workspace/settings/json_tree.hpp"

namespace oclsp::ide {

/// All give no edits if the text is not valid, if `key` holds the wrong type, or if the value is there
/// already. The text may be empty. They add to the top level, or to `entry`, an object in the tree of
/// `settings`.

/// `item` is JSON text. A lone string under `key` becomes an array.
std::vector<Edit> addToList(std::string_view settings, std::string_view key, const std::string& item,
                            const JsonValue* entry = nullptr);
/// `value` is JSON text.
std::vector<Edit> addDefine(std::string_view settings, std::string_view name, const std::string& value,
                            const JsonValue* entry = nullptr);
/// Keeps "options" a string or an array, as it is.
std::vector<Edit> addOption(std::string_view settings, const std::string& option,
                            const JsonValue* entry = nullptr);

std::string jsonString(std::string_view text);

}  // namespace oclsp::ide
