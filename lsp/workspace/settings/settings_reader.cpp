#include "lsp/workspace/settings/settings_reader.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/edit_distance.hpp"
#include "base/limits.hpp"
#include "base/os/files.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

/// Empty if none is close.
std::string_view nearestKey(std::string_view written, const std::vector<SettingsKey>& keys) {
  const std::string wanted = lowercase(written.substr(0, 64));
  std::string_view nearest;
  size_t least = std::string_view::npos;
  for (const SettingsKey& key : keys) {
    const std::string name = lowercase(key.name);
    const size_t distance = editDistance(wanted, name);
    const bool close = distance <= std::max<size_t>(2, name.size() / 3) ||
                       (wanted.size() > 3 && (contains(name, wanted) || contains(wanted, name) ||
                                              name.starts_with(wanted.substr(0, 5))));
    if (key.read && close && distance < least) {
      least = distance;
      nearest = key.name;
    }
  }
  return nearest;
}

std::string_view describe(JsonType type) {
  constexpr std::string_view names[] = {"null",     "true or false", "a number",
                                        "a string", "an array",      "an object"};
  return names[static_cast<size_t>(type)];
}

bool isEmpty(const JsonValue& value) {
  return value.text.empty() && value.items.empty();
}

}  // namespace

std::optional<Location> SettingsReader::locate(Span span) const {
  if (!text_) return std::nullopt;
  return Location{settings_.path, text_, span};
}

void SettingsReader::report(Span span, std::string_view message, Severity severity) {
  auto& problems = settings_.problems;
  // An error takes the place of the last problem, so that no flood of warnings can hide that there is one.
  if (problems.size() >= limits::diagnosticsPerFile && severity == Severity::Error) problems.pop_back();
  if (problems.size() < limits::diagnosticsPerFile) {
    problems.push_back(settings_.problem(severity, locate(span), message));
  }
}

bool SettingsReader::expect(const JsonValue& value, JsonType type, std::string_view expected) {
  if (value.type == type) return true;
  const std::string subject = value.key.empty() ? "this" : fmt::format("\"{}\"", value.key);
  report(value.span, fmt::format("{} must be {}, not {}", subject, expected, describe(value.type)));
  return false;
}

std::optional<JsonValue> SettingsReader::parse(std::string_view json) {
  JsonTree document = parseJsonTree(json);
  if (document.mistake) {
    report(document.mistake->span, "invalid JSON: " + document.mistake->message);
    return std::nullopt;
  }
  if (!text_ && (document.root.type == JsonType::Null || isEmpty(document.root))) return std::nullopt;
  if (!expect(document.root, JsonType::Object, "an object in { }")) return std::nullopt;
  return std::move(document.root);
}

std::vector<const JsonValue*> SettingsReader::members(const JsonValue& object, std::string_view example) {
  if (!expect(object, JsonType::Object, fmt::format("an object such as {}", example))) return {};
  std::vector<const JsonValue*> members;
  std::set<std::string_view> seen;
  for (const JsonValue& member : object.items) {
    if (seen.insert(member.key).second) {
      members.push_back(&member);
    } else {
      report(member.keySpan, fmt::format("duplicate key \"{}\"; keep one of the two", member.key));
    }
  }
  return members;
}

void SettingsReader::readObject(const JsonValue& object, std::string_view what,
                                const std::vector<SettingsKey>& keys) {
  std::vector<const JsonValue*> given = members(object, R"({"key": "value"})");
  if (!text_)
    std::erase_if(given, [](const JsonValue* v) { return v->type == JsonType::Null || isEmpty(*v); });
  for (const JsonValue* member : given) {
    const auto key = std::ranges::find(keys, member->key, &SettingsKey::name);
    if (key == keys.end()) {
      reportUnknown(*member, what, keys);
    } else if (!key->home.empty()) {
      report(member->keySpan, fmt::format("\"{}\" belongs {}; move it there", member->key, key->home));
    }
  }
  for (const SettingsKey& key : keys) {
    const auto found = std::ranges::find(given, key.name, &JsonValue::key);
    if (found != given.end() && key.read && (*found)->type != JsonType::Null) key.read(**found);
  }
}

void SettingsReader::reportUnknown(const JsonValue& member, std::string_view what,
                                   const std::vector<SettingsKey>& keys) {
  const std::string_view nearest = nearestKey(member.key, keys);
  if (!nearest.empty()) {
    report(member.keySpan, fmt::format(R"(unknown key "{}"; did you mean "{}"?)", member.key, nearest));
    return;
  }
  std::vector<std::string> names;
  for (const SettingsKey& key : keys) {
    if (key.read) names.emplace_back(key.name);
  }
  // An editor's plug-in may be newer than the server, and have keys of its own.
  report(member.keySpan,
         fmt::format("unknown key \"{}\"; {} may have {}", member.key, what, join(names, ", ")),
         text_ ? Severity::Error : Severity::Warning);
}

std::vector<const JsonValue*> SettingsReader::strings(const JsonValue& value) {
  if (value.type == JsonType::String) return {&value};
  if (!expect(value, JsonType::Array, "a string or an array of strings")) return {};
  std::vector<const JsonValue*> strings;
  for (const JsonValue& item : value.items) {
    if (item.type == JsonType::String) {
      strings.push_back(&item);
    } else {
      report(item.span,
             fmt::format("each item of \"{}\" must be a string, not {}", value.key, describe(item.type)));
    }
  }
  return strings;
}

std::vector<std::string> SettingsReader::texts(const JsonValue& value) {
  std::vector<std::string> texts;
  for (const JsonValue* item : strings(value)) texts.push_back(item->text);
  return texts;
}

const std::vector<JsonValue>& SettingsReader::elements(const JsonValue& array) {
  static const std::vector<JsonValue> none;
  return expect(array, JsonType::Array, "an array in [ ]") ? array.items : none;
}

std::string SettingsReader::string(const JsonValue& value) {
  return expect(value, JsonType::String, "a string") ? value.text : "";
}

bool SettingsReader::boolean(const JsonValue& value) {
  return expect(value, JsonType::Boolean, "true or false") && value.text == "true";
}

void SettingsReader::visitOptions(const JsonValue& value,
                                  const std::function<void(const ParsedOption&, Span)>& visit) {
  const std::vector<const JsonValue*> items = strings(value);
  std::vector<std::string> written = collect(items, &JsonValue::text);
  for (const ParsedOption& option :
       value.type == JsonType::String ? parseOptions(value.text) : parseOptionArray(written)) {
    visit(option, items[option.item]->spanOfPart(option.span));
  }
}

void SettingsReader::readOptions(const JsonValue& value, BuildSettings& build) {
  visitOptions(value, [&](const ParsedOption& option, Span span) { addOption(option, span, build); });
}

void SettingsReader::readLinkOptions(const JsonValue& value, LinkSettings& link) {
  visitOptions(value, [&](const ParsedOption& option, Span span) {
    BuildSettings parsed;
    addOption(option, span, parsed);
    if (option.is("-create-library")) {
      link.library = true;
    } else if (!parsed.options.empty()) {
      link.options.push_back(std::move(parsed.options.front()));
    } else if (option.mistake.empty()) {
      report(span,
             fmt::format("{} means nothing to the linker; move it to \"options\"", option.words.front()),
             Severity::Warning);
    }
  });
}

void SettingsReader::addOption(const ParsedOption& option, Span span, BuildSettings& build) {
  const std::string& value = option.words.back();
  if (!option.warning.empty()) report(span, option.warning, Severity::Warning);
  if (!option.mistake.empty()) {
    report(span, option.mistake);
  } else if (option.is("-D")) {
    MacroOption macro = parseDefinition(value);
    build.macroOrigins[macro.name] = locate(span);
    build.macros.push_back({std::move(macro.name), expandRoot(*macro.value, root())});
  } else if (option.is("-U")) {
    build.macroOrigins[value] = locate(span);
    build.macros.push_back({value});
  } else if (option.is("-I")) {
    build.includeDirs.push_back(resolvePath(value, root()));
  } else if (option.is("-include")) {
    const Path beside = resolvePath(value, root());
    const bool found = exists(beside) || contains(value, "${root}");
    build.forcedIncludes.push_back(found ? beside.str() : replaceAll(value, "\\", "/"));
    settings_.forcedIncludeOrigins.try_emplace(build.forcedIncludes.back(), locate(span));
  } else {
    build.options.push_back({option.words, locate(span)});
  }
}

}  // namespace oclsp
