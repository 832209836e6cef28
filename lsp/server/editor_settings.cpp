#include "lsp/server/editor_settings.hpp"

#include <utility>

#include "lsp/project/project.hpp"
#include "lsp/server/documents.hpp"
#include "protocol/workspace.hpp"

namespace oclsp {
namespace {

constexpr const char* sectionName = "oclsp";
constexpr Milliseconds answerTime{2000};

/// Leaves out the empty values that editors give for keys which are not set.
std::map<std::string, protocol::RawJson> keysOf(protocol::JsonView section) {
  std::map<std::string, protocol::RawJson> keys;
  if (section.isObject()) protocol::readJson(section, keys);
  std::erase_if(keys, [](const auto& key) {
    const std::string& value = key.second.text;
    return value == "null" || value == "\"\"" || value == "[]" || value == "{}";
  });
  return keys;
}

}  // namespace

EditorSettings::EditorSettings(Session& session, const Documents& documents,
                               const protocol::InitializeRequest::Params& params,
                               std::function<void(bool)> ready)
    : session_(session), documents_(documents), ready_(std::move(ready)), patience_(session.loop()) {
  // Helix sends one table as both the options and the settings, so the options may hold the whole section.
  const protocol::JsonDocument options(params.initializationOptions.text);
  const protocol::JsonView section = options.root()[sectionName];
  initial_ = keysOf(section.isObject() ? section : options.root());
  // Eglot passes on what a project's .dir-locals.el holds, and asks nobody.
  const protocol::JsonDocument client(params.clientInfo.text);
  const auto flag = initial_.extract("untrustedSettings");
  untrusted_ = (flag && flag.mapped().text == "true") || client.root()["name"].text() == R"("Eglot")";
}

EditorSettings::Section EditorSettings::sectionIn(protocol::JsonView section) const {
  Section keys = keysOf(section);
  if (untrusted_) {
    for (const char* name : {"remotes", "allowOptions", "trustedFolders", "confine"}) keys.erase(name);
  }
  return keys;
}

void EditorSettings::setPushed(const protocol::RawJson& settings) {
  pushed_ = sectionIn(protocol::JsonDocument(settings.text).root()[sectionName]);
}

void EditorSettings::refresh() {
  if (!session_.clientSupports("workspace.configuration")) return ready_(apply());
  std::vector<std::string> folders{""};
  protocol::ConfigurationRequest::Params params{{{std::nullopt, sectionName}}};
  for (const Folder& folder : documents_.folders()) {
    folders.push_back(folder.path);
    params.items.push_back({folder.uri, sectionName});
  }
  patience_.start(answerTime, [this] { ready_(apply()); });
  session_.router().request<protocol::ConfigurationRequest>(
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
  applied_.try_emplace("");
  for (const Folder& folder : documents_.folders()) applied_.try_emplace(folder.path);
  bool changed = false;
  for (auto& [folder, applied] : applied_) {
    Section merged = pulled_[folder];
    for (const Section* weaker : {&pulled_[""], &pushed_, &initial_})
      merged.insert(weaker->begin(), weaker->end());
    // Without a folder it would be taken for the user's own.
    if (untrusted_ && folder.empty()) merged.erase("linkOn");
    std::string json = protocol::toJson(merged).text;
    if (json == applied) continue;
    session_.project().configuration().setEditorSettings(folder, json);
    applied = std::move(json);
    changed = true;
  }
  return changed;
}

}  // namespace oclsp
