#include "lsp/server/editor_settings.hpp"

#include <set>
#include <utility>

#include "protocol/workspace.hpp"

namespace oclsp {
namespace {

constexpr const char* sectionName = "oclsp";
constexpr Milliseconds answerTime{2000};

/// Leaves out the empty values that editors give for keys which are not set.
std::map<std::string, protocol::RawJson> keysOf(protocol::JsonView section) {
  std::map<std::string, protocol::RawJson> keys;
  if (section.isObject()) protocol::readJson(section, keys);
  const std::set<std::string> empty{"null", "\"\"", "[]", "{}"};
  std::erase_if(keys, [&](const auto& key) { return empty.contains(key.second.text); });
  return keys;
}

}  // namespace

EditorSettings::EditorSettings(EventLoop& loop, const Client& client, const Documents& documents,
                               Configuration& configuration,
                               const protocol::InitializeRequest::Params& params,
                               std::function<void(bool)> ready)
    : client_(client),
      documents_(documents),
      configuration_(configuration),
      ready_(std::move(ready)),
      patience_(loop) {
  // Helix sends one table as both the options and the settings, so the options may hold the whole section.
  const protocol::JsonDocument options(params.initializationOptions.text);
  const protocol::JsonView section = options.root()[sectionName];
  initial_ = keysOf(section.isObject() ? section : options.root());
  // Eglot passes on what a project's .dir-locals.el holds, and asks nobody.
  const protocol::JsonDocument about(params.clientInfo.text);
  const auto flag = initial_.extract("untrustedSettings");
  untrusted_ = (flag && flag.mapped().text == "true") || about.root()["name"].text() == R"("Eglot")";
}

EditorSettings::Section EditorSettings::sectionIn(protocol::JsonView section) const {
  Section keys = keysOf(section);
  if (untrusted_) {
    for (const char* name : {"remotes", "allowOptions", "trustedFolders", "confine", "libraries"})
      keys.erase(name);
  }
  return keys;
}

void EditorSettings::setPushed(const protocol::RawJson& settings) {
  pushed_ = sectionIn(protocol::JsonDocument(settings.text).root()[sectionName]);
}

void EditorSettings::refresh() {
  if (!client_.supports("workspace.configuration")) return ready_(apply());
  std::vector<Path> folders{Path()};
  protocol::ConfigurationRequest::Params params{{{std::nullopt, sectionName}}};
  for (const OpenFolder& folder : documents_.folders()) {
    folders.push_back(folder.path);
    params.items.push_back({folder.uri, sectionName});
  }
  patience_.start(answerTime, [this] { ready_(apply()); });
  client_.router().request<protocol::ConfigurationRequest>(
      params, [this, folders, request = ++requests_](auto answers) {
        if (request != requests_) return;
        patience_.cancel();
        pulled_.clear();
        for (size_t index = 0; answers && index < answers->size() && index < folders.size(); ++index) {
          pulled_[folders[index]] = sectionIn(protocol::JsonDocument((*answers)[index].text).root());
        }
        ready_(apply());
      });
}

bool EditorSettings::apply() {
  // The configuration cannot forget a folder, so one that was removed stays and gets the general settings.
  applied_.try_emplace(Path());
  for (const OpenFolder& folder : documents_.folders()) applied_.try_emplace(folder.path);
  bool changed = false;
  for (auto& [folder, applied] : applied_) {
    Section merged = pulled_[folder];
    for (const Section* weaker : {&pulled_[Path()], &pushed_, &initial_})
      merged.insert(weaker->begin(), weaker->end());
    // Without a folder it would be taken for the user's own.
    if (untrusted_ && folder.empty()) merged.erase("linkOn");
    std::string json = protocol::toJson(merged).text;
    if (json == applied) continue;
    configuration_.setEditorSettings(folder, json);
    applied = std::move(json);
    changed = true;
  }
  return changed;
}

}  // namespace oclsp
