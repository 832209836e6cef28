#include "lsp/server/server.hpp"

#include <stdexcept>
#include <utility>
#include <vector>

#include "lsp/ide/inferred_builds.hpp"
#include "lsp/server/handlers/handlers.hpp"

namespace oclsp {
namespace {

std::vector<protocol::WorkspaceFolder> foldersOf(const protocol::InitializeRequest::Params& params) {
  if (params.workspaceFolders && !params.workspaceFolders->empty()) return *params.workspaceFolders;
  if (params.rootUri) return {{*params.rootUri}};
  const Path root(params.rootPath.value_or(""));
  if (root.isAbsolute()) return {{protocol::Uri::fromPath(root)}};
  return {};
}

}  // namespace

template <typename Notification>
void Server::on(void (Server::*handler)(typename Notification::Params)) {
  client_.router().on<Notification>([this, handler](auto params) { (this->*handler)(std::move(params)); });
}

Server::Server(EventLoop& loop, protocol::Router& router, const protocol::InitializeRequest::Params& params)
    : loop_(loop),
      client_(router, documents_, protocol::JsonDocument(params.capabilities.text)),
      diagnostics_(std::bind_front(&Project::textOf, &project_),
                   std::bind_front(&Publisher::publish, &publisher_)),
      status_(loop, client_, [this] { checks_.cancelWorkspaceCheck(); }),
      settings_(loop, client_, documents_, project_.configuration(), params,
                std::bind_front(&Server::settingsReady, this)),
      diskChanges_(loop, project_, checks_, std::bind_front(&Server::diskChangesProgressed, this)) {
  for (const protocol::WorkspaceFolder& folder : foldersOf(params)) documents_.addFolder(folder.uri);

  on<protocol::InitializedNotification>(&Server::initialized);
  on<protocol::DidOpenNotification>(&Server::opened);
  on<protocol::DidChangeNotification>(&Server::edited);
  on<protocol::DidSaveNotification>(&Server::saved);
  on<protocol::DidCloseNotification>(&Server::closed);
  on<protocol::DidChangeWatchedFilesNotification>(&Server::filesChanged);
  on<protocol::DidChangeWorkspaceFoldersNotification>(&Server::foldersChanged);
  on<protocol::DidChangeConfigurationNotification>(&Server::settingsChanged);
  client_.advertise("textDocumentSync", R"({"openClose":true,"change":2,"save":{"includeText":false}})");
  client_.advertise("workspace", R"({"workspaceFolders":{"supported":true,"changeNotifications":true}})");
  serveFeatures();
}

void Server::serveFeatures() {
  const auto picked = [this] { analysis_.forget(); };
  serveBuildCommands(client_, project_, checks_, picked);
  serveCallHierarchy(client_, requests_, analysis_, project_);
  serveCodeActions(client_, requests_, analysis_, project_, checks_);
  serveCodeLens(client_, checks_);
  serveCompletion(client_, requests_, analysis_, project_);
  serveDeviceCommands(client_, project_, *compiler_, checks_, picked);
  serveFormatting(client_, requests_, loop_, project_);
  serveGeneratedCode(client_, loop_, project_, *compiler_, checks_);
  serveHostStrings(client_, requests_);
  serveHover(client_, requests_, project_,
             {std::bind_front(ide::hoverOnSymbol, std::ref(analysis_)),
              std::bind_front(ide::hoverOnBuiltin, std::ref(analysis_)),
              std::bind_front(ide::hoverOnSwizzle, std::ref(analysis_)),
              std::bind_front(&ide::DeviceHover::hover, &deviceHover_),
              [this](const ide::Cursor& cursor, const ide::Responder<ide::HoverText>& done) {
                const auto uriOf = [this](const SourceId& source) {
                  return client_.uriOf(source).spelling();
                };
                done(ide::hoverOnInference(checks_.programsFor(cursor.source()), cursor, uriOf));
              }});
  serveInlayHints(client_, requests_, project_);
  serveNavigation(client_, requests_, analysis_, project_);
  serveRename(client_, requests_, analysis_, project_);
  serveSemanticTokens(client_, requests_);
  serveSignatureHelp(client_, requests_, analysis_);
  serveStructure(client_, requests_);
  serveSymbols(client_, requests_, workspaceSymbols_);
  serveWorkspaceCommands(client_, project_, checks_);
}

CheckListener Server::checkListener() {
  return {.status = [this](const CheckStatus& status) { status_.report(status); },
          .kernelsChanged =
              [this] {
                analysis_.review();
                refreshCodeLenses(client_);
              },
          .notice = std::bind_front(&Client::showMessage, &client_)};
}

analysis::AnalysisHooks Server::analysisHooks() {
  return {.programsFor = std::bind_front(&LiveChecks::programsFor, &checks_),
          .devicesFor = std::bind_front(&LiveChecks::devicesFor, &checks_),
          .notice = std::bind_front(&Client::showMessage, &client_, Severity::Warning),
          .outdated =
              [this] {
                refreshInlayHints(client_);
                refreshSemanticTokens(client_);
              },
          .infer = std::bind_front(&LiveChecks::infer, &checks_)};
}

void Server::start() {
  settings_.apply();
  setRoots();
}

void Server::initialized(protocol::Nothing /*params*/) {
  const auto subscribe = [this](const std::string& name, const char* options) {
    if (!client_.supports("workspace." + name + ".dynamicRegistration")) return;
    client_.router().request<protocol::RegisterCapabilityRequest>({{{name, "workspace/" + name, {options}}}});
  };
  // An #include may name a file with any extension, and a whole folder may come or go.
  subscribe("didChangeWatchedFiles", R"({"watchers":[{"globPattern":"**/*"}]})");
  subscribe("didChangeConfiguration", R"({"section":"oclsp"})");
  refreshSettings();
}

void Server::opened(protocol::DidOpenNotification::Params params) {
  protocol::TextDocumentItem& item = params.textDocument;
  if (item.uri.spelling().empty()) throw std::invalid_argument("the URI is empty");
  const bool wasOpen = !documents_.showing(documents_.sourceOf(item.uri)).empty();
  Document& document = documents_.open(item.uri);
  document.languageId = item.languageId.value_or("");
  document.version = item.version;
  document.text = makeText(std::move(item.text));
  if (wasOpen) return textChanged(document);

  project_.setBuffer(document.source, document.text, document.languageId);
  // A file that is opened through a symbolic link gets the settings above that link.
  if (const auto spelled = item.uri.path()) project_.configuration().noteSpelling(*spelled);
  if (settings_.awaited()) {
    held_.try_emplace(document.source);
    reportHeldWork();
  } else {
    checks_.opened(document.source);
  }
  deviceHover_.opened(document.source);
  analysis_.opened(document.source);
  analysis_.review();
}

void Server::edited(protocol::DidChangeNotification::Params params) {
  Document& document = openDocument(params.textDocument.uri);
  document.text =
      protocol::applyChanges(document.text, std::move(params.contentChanges), client_.columnUnit());
  document.version = params.textDocument.version;
  textChanged(document);
}

void Server::saved(protocol::TextDocumentParams params) {
  // Not every client watches files, and this one may be new, as may others.
  followLinks();
  const SourceId source = openDocument(params.textDocument.uri).source;
  if (source.isFile()) project_.diskChanged(source.file());
  project_.configuration().filesChanged();
  if (const auto held = held_.find(source); held != held_.end()) {
    held->second = true;
  } else {
    checks_.saved(source);
  }
  analysis_.saved();
  analysis_.review();
}

void Server::closed(protocol::TextDocumentParams params) {
  const SourceId source = openDocument(params.textDocument.uri).source;
  documents_.close(params.textDocument.uri);
  if (const auto others = documents_.showing(source); !others.empty()) return textChanged(*others.front());
  project_.closeBuffer(source);
  if (held_.erase(source) == 0) checks_.closed(source);
  analysis_.review();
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
  project_.setBuffer(document.source, document.text, document.languageId);
  if (!held_.contains(document.source)) checks_.edited(document.source);
  analysis_.review();
}

void Server::diskChangesProgressed(bool matters) {
  if (matters) analysis_.forget();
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
  std::vector<Path> roots;
  for (const OpenFolder& folder : documents_.folders()) roots.push_back(folder.path);
  project_.setRoots(std::move(roots));
  reconfigured();
}

void Server::reconfigured() {
  checks_.reconfigured();
  analysis_.forget();
}

void Server::refreshSettings() {
  settings_.refresh();
  checks_.setSettingsAwaited(settings_.awaited());
}

void Server::settingsReady(bool changed) {
  checks_.setSettingsAwaited(false);
  if (changed) reconfigured();
  for (const auto& [source, wasSaved] : std::exchange(held_, {})) {
    checks_.opened(source);
    if (wasSaved) checks_.saved(source);
  }
  reportHeldWork();
}

}  // namespace oclsp
