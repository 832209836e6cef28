#include "lsp/server/server.hpp"

#include <stdexcept>
#include <utility>
#include <vector>

#include "base/paths.hpp"

namespace oclsp {
namespace {

std::vector<protocol::WorkspaceFolder> foldersOf(const protocol::InitializeRequest::Params& params) {
  if (params.workspaceFolders && !params.workspaceFolders->empty()) return *params.workspaceFolders;
  if (params.rootUri) return {{*params.rootUri}};
  if (params.rootPath && isAbsolute(*params.rootPath)) return {{protocol::Uri::fromPath(*params.rootPath)}};
  return {};
}

protocol::MessageType messageTypeOf(Severity severity) {
  if (severity == Severity::Error) return protocol::MessageType::Error;
  return severity == Severity::Warning ? protocol::MessageType::Warning : protocol::MessageType::Info;
}

}  // namespace

template <typename Notification>
void Server::on(void (Server::*handler)(typename Notification::Params)) {
  session_.router().on<Notification>([this, handler](auto params) { (this->*handler)(std::move(params)); });
}

Server::Server(EventLoop& loop, protocol::Router& router, const protocol::InitializeRequest::Params& params)
    : project_(loop),
      devices_(loop, {.interactive = true}),
      checks_(loop, project_, devices_, checkListener()),
      session_({loop, router, project_, devices_, checks_, documents_},
               protocol::JsonDocument(params.capabilities.text)),
      publisher_(session_, documents_),
      status_(session_),
      settings_(session_, documents_, params, [this](bool changed) { settingsReady(changed); }),
      diskChanges_(session_, [this] { diskChangesProgressed(); }) {
  for (const protocol::WorkspaceFolder& folder : foldersOf(params)) documents_.addFolder(folder.uri);

  on<protocol::InitializedNotification>(&Server::initialized);
  on<protocol::DidOpenNotification>(&Server::opened);
  on<protocol::DidChangeNotification>(&Server::edited);
  on<protocol::DidSaveNotification>(&Server::saved);
  on<protocol::DidCloseNotification>(&Server::closed);
  on<protocol::DidChangeWatchedFilesNotification>(&Server::filesChanged);
  on<protocol::DidChangeWorkspaceFoldersNotification>(&Server::foldersChanged);
  on<protocol::DidChangeConfigurationNotification>(&Server::settingsChanged);
  session_.advertise("textDocumentSync", R"({"openClose":true,"change":2,"save":{"includeText":false}})");
  session_.advertise("workspace", R"({"workspaceFolders":{"supported":true,"changeNotifications":true}})");
  for (const Feature& feature : Registered<Feature>::all()) feature.install(session_);
}

LiveChecks::Listener Server::checkListener() {
  return {
      .diagnostics = [this](const std::string& path, const auto& found) { publisher_.publish(path, found); },
      .status = [this](const CheckStatus& status) { status_.report(status); },
      .kernelsChanged = [this] { session_.kernelsChanged(); },
      .notice = [this](Severity severity,
                       const auto& text) { session_.showMessage(messageTypeOf(severity), text); },
  };
}

void Server::start() {
  settings_.apply();
  setRoots();
}

void Server::initialized(protocol::Nothing /*params*/) {
  const auto subscribe = [this](const std::string& name, const char* options) {
    if (!session_.clientSupports("workspace." + name + ".dynamicRegistration")) return;
    session_.router().request<protocol::RegisterCapabilityRequest>(
        {{{name, "workspace/" + name, {options}}}});
  };
  // An #include may name a file with any extension, and a whole folder may come or go.
  subscribe("didChangeWatchedFiles", R"({"watchers":[{"globPattern":"**/*"}]})");
  subscribe("didChangeConfiguration", R"({"section":"oclsp"})");
  refreshSettings();
}

void Server::opened(protocol::DidOpenNotification::Params params) {
  protocol::TextDocumentItem& item = params.textDocument;
  if (item.uri.spelling().empty()) throw std::invalid_argument("the URI is empty");
  const bool wasOpen = !documents_.showing(documents_.pathOf(item.uri)).empty();
  Document& document = documents_.open(item.uri);
  document.languageId = item.languageId.value_or("");
  document.version = item.version;
  document.text = makeText(std::move(item.text));
  if (wasOpen) return textChanged(document);

  project_.setBuffer(document.path, document.text, document.languageId);
  if (settings_.awaited()) {
    held_.try_emplace(document.path);
    reportHeldWork();
  } else {
    checks_.opened(document.path);
  }
  session_.documentChanged(DocumentEvent::Opened, document.path);
}

void Server::edited(protocol::DidChangeNotification::Params params) {
  Document& document = openDocument(params.textDocument.uri);
  document.text =
      protocol::applyChanges(document.text, std::move(params.contentChanges), session_.columnUnit());
  document.version = params.textDocument.version;
  textChanged(document);
}

void Server::saved(protocol::TextDocumentParams params) {
  // Not every client watches files, and this one may be new, as may others.
  followLinks();
  const std::string path = openDocument(params.textDocument.uri).path;
  if (isAbsolute(path)) project_.diskChanged(path);
  project_.configuration().filesChanged();
  if (const auto held = held_.find(path); held != held_.end()) {
    held->second.saved = true;
  } else {
    checks_.saved(path);
  }
  session_.documentChanged(DocumentEvent::Saved, path);
}

void Server::closed(protocol::TextDocumentParams params) {
  const std::string path = openDocument(params.textDocument.uri).path;
  documents_.close(params.textDocument.uri);
  if (const auto others = documents_.showing(path); !others.empty()) return textChanged(*others.front());
  project_.closeBuffer(path);
  if (held_.erase(path) == 0) checks_.closed(path);
  session_.documentChanged(DocumentEvent::Closed, path);
}

void Server::filesChanged(protocol::DidChangeWatchedFilesNotification::Params params) {
  diskChanges_.add(std::move(params.changes));
}

void Server::foldersChanged(protocol::DidChangeWorkspaceFoldersNotification::Params params) {
  for (const protocol::WorkspaceFolder& folder : params.event.removed) documents_.removeFolder(folder.uri);
  for (const protocol::WorkspaceFolder& folder : params.event.added) documents_.addFolder(folder.uri);
  settings_.apply();
  setRoots();
  refreshSettings();
}

void Server::settingsChanged(protocol::DidChangeConfigurationNotification::Params params) {
  settings_.setPushed(params.settings);
  refreshSettings();
}

Document& Server::openDocument(const protocol::Uri& uri) {
  Document* document = documents_.find(uri);
  if (document == nullptr) throw std::invalid_argument(uri.spelling() + " is not open");
  return *document;
}

void Server::textChanged(const Document& document) {
  project_.setBuffer(document.path, document.text, document.languageId);
  if (!held_.contains(document.path)) checks_.edited(document.path);
  session_.documentChanged(DocumentEvent::Edited, document.path);
}

void Server::diskChangesProgressed() {
  if (!diskChanges_.busy()) followLinks();
  reportHeldWork();
}

void Server::followLinks() {
  for (const Document& document : documents_.relinkedDocuments()) {
    closed({{document.uri}});
    opened({{document.uri, document.languageId, document.version, std::string(document.text->view())}});
  }
  if (documents_.followLinks()) foldersChanged({});
}

void Server::reportHeldWork() {
  status_.setWorkHeld(!held_.empty() || diskChanges_.busy());
}

void Server::setRoots() {
  std::vector<std::string> roots;
  for (const Folder& folder : documents_.folders()) roots.push_back(folder.path);
  project_.setRoots(std::move(roots));
  checks_.reconfigured();
  session_.workspaceChanged();
}

void Server::refreshSettings() {
  settings_.refresh();
  checks_.setSettingsAwaited(settings_.awaited());
}

void Server::settingsReady(bool changed) {
  checks_.setSettingsAwaited(false);
  if (changed) {
    checks_.reconfigured();
    session_.workspaceChanged();
  }
  for (const auto& [path, held] : std::exchange(held_, {})) {
    checks_.opened(path);
    if (held.saved) checks_.saved(path);
  }
  reportHeldWork();
}

}  // namespace oclsp
