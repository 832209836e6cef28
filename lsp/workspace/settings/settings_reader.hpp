// Takes typed values out of a JSON tree, and notes each mistake on its token.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lsp/workspace/settings/json_tree.hpp"
#include "lsp/workspace/settings/options.hpp"
#include "lsp/workspace/settings/settings.hpp"

namespace oclsp {

struct SettingsKey {
  std::string_view name;
  /// Empty for a key that is accepted and ignored.
  std::function<void(const JsonValue&)> read;
  /// Set for a key that is a mistake here, to say where it belongs.
  std::string_view home;
};

/// After a mistake, each getter returns an empty value, so that reading goes on and finds the others.
class SettingsReader {
 public:
  /// `text` is null for settings that lie in no file. These are read leniently, since an editor also sends
  /// keys of its own, and empty values for the keys that are not set.
  SettingsReader(Settings& settings, TextPtr text) : settings_(settings), text_(std::move(text)) {}

  const Path& root() const { return settings_.folder; }
  std::optional<Location> locate(Span span) const;
  void report(Span span, std::string_view message, Severity severity = Severity::Error);

  /// The document's object, if it is one.
  std::optional<JsonValue> parse(std::string_view json);
  /// Reads the members in the order of `keys`. A null counts as absent.
  void readObject(const JsonValue& object, std::string_view what, const std::vector<SettingsKey>& keys);
  /// The members of an object whose keys are the user's choice.
  std::vector<const JsonValue*> members(const JsonValue& object, std::string_view example);
  /// The strings of an array, or a lone string.
  std::vector<const JsonValue*> strings(const JsonValue& value);
  std::vector<std::string> texts(const JsonValue& value);
  const std::vector<JsonValue>& elements(const JsonValue& array);
  std::string string(const JsonValue& value);
  bool boolean(const JsonValue& value);

  void readOptions(const JsonValue& value, BuildSettings& build);
  void readLinkOptions(const JsonValue& value, LinkSettings& link);
  /// `span` is where the option is written.
  void addOption(const ParsedOption& option, Span span, BuildSettings& build);

 private:
  bool expect(const JsonValue& value, JsonType type, std::string_view expected);
  void reportUnknown(const JsonValue& member, std::string_view what, const std::vector<SettingsKey>& keys);
  void visitOptions(const JsonValue& value, const std::function<void(const ParsedOption&, Span)>& visit);

  Settings& settings_;
  TextPtr text_;
};

}  // namespace oclsp
