#include "lsp/server/session.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <utility>

#include "base/strings.hpp"
#include "lsp/live/live_checks.hpp"
#include "lsp/project/project.hpp"
#include "lsp/server/documents.hpp"
#include "protocol/markup.hpp"
#include "protocol/synchronization.hpp"
#include "protocol/window.hpp"
#include "protocol/workspace.hpp"

namespace oclsp {
namespace {

struct Encoding {
  const char* name;
  ColumnUnit unit;
};

/// Every client has the first.
constexpr Encoding encodings[] = {
    {"utf-16", ColumnUnit::Utf16}, {"utf-8", ColumnUnit::Byte}, {"utf-32", ColumnUnit::CodePoint}};

/// The first that the client lists, since it lists them in the order that it prefers.
Encoding chooseEncoding(protocol::JsonView offered) {
  for (const protocol::JsonView name :
       offered.isArray() ? offered.elements() : std::vector<protocol::JsonView>()) {
    for (const Encoding& encoding : encodings) {
      if (name.isString() && name.asString() == encoding.name) return encoding;
    }
  }
  return encodings[0];
}

struct ExecuteCommandOptions {
  std::vector<std::string> commands;
  OCLSP_JSON(commands)
};

}  // namespace

struct Session::State {
  protocol::JsonDocument clientCapabilities;
  ColumnUnit columnUnit = ColumnUnit::Utf16;
  std::map<std::string, protocol::RawJson> capabilities;
  std::map<std::string, CommandHandler> commands;
  /// Lists, because a listener may start a service that adds another.
  std::list<std::function<void(DocumentEvent, const std::string&)>> documentListeners;
  std::list<std::function<void()>> kernelListeners;
  std::list<std::function<void()>> workspaceListeners;
  std::vector<std::pair<std::type_index, std::shared_ptr<void>>> services;
};

Session::Session(Parts parts, protocol::JsonDocument clientCapabilities)
    : parts_(parts), state_(std::make_unique<State>()) {
  state_->clientCapabilities = std::move(clientCapabilities);
  const Encoding encoding = chooseEncoding(clientCapability("general.positionEncodings"));
  state_->columnUnit = encoding.unit;
  advertise("positionEncoding", protocol::toJson(encoding.name).text);

  router().on<protocol::ExecuteCommandRequest>([this](const auto& params, auto reply) {
    const auto found = state_->commands.find(params.command);
    if (found == state_->commands.end()) {
      return reply.fail(protocol::ErrorCode::InvalidParams, "Unknown command " + params.command);
    }
    found->second(params.arguments ? protocol::toJson(*params.arguments) : protocol::RawJson{"[]"}, reply);
  });
}

Session::~Session() {
  state_->commands.clear();
  state_->documentListeners.clear();
  state_->kernelListeners.clear();
  state_->workspaceListeners.clear();
  while (!state_->services.empty()) state_->services.pop_back();
}

void* Session::findService(std::type_index type, std::shared_ptr<void> (*make)(Session&)) {
  for (const auto& [known, service] : state_->services) {
    if (known == type) return service.get();
  }
  // Services that this one asks for while it is made come before it, and so outlive it.
  std::shared_ptr<void> service = make(*this);
  return state_->services.emplace_back(type, std::move(service)).second.get();
}

protocol::JsonView Session::clientCapability(std::string_view path) const {
  return state_->clientCapabilities.root().at(path);
}

bool Session::clientSupports(std::string_view path) const {
  return clientCapability(path).isTrue();
}

bool Session::clientLists(std::string_view path, std::string_view value) const {
  const protocol::JsonView list = clientCapability(path);
  return list.isArray() && std::ranges::any_of(list.elements(), [value](protocol::JsonView element) {
           return element.isString() && element.asString() == value;
         });
}

protocol::MarkupContent Session::markup(std::string_view formatsPath, std::string markdown) const {
  markdown = printable(markdown);
  // The client names the format that it prefers first.
  const std::string formats = clientCapability(formatsPath).text();
  if (formats.find(R"("markdown")") < formats.find(R"("plaintext")"))
    return {"markdown", std::move(markdown)};
  return {"plaintext", protocol::plainTextOf(markdown)};
}

void Session::advertise(const std::string& capability, std::string json) {
  state_->capabilities[capability] = {std::move(json)};
}

protocol::RawJson Session::capabilities() const {
  return protocol::toJson(state_->capabilities);
}

std::optional<Source> Session::sourceOf(const protocol::Uri& uri) const {
  std::string path = pathOf(uri);
  TextPtr text = project().textOf(path);
  if (!text || (checks().programsFor(path).empty() && project().programsFor(path).empty()))
    return std::nullopt;
  return Source{std::move(path), std::move(text)};
}

std::optional<Cursor> Session::cursorAt(const protocol::Uri& uri, protocol::Position position) const {
  const auto source = sourceOf(uri);
  if (!source) return std::nullopt;
  return Cursor{source->path, source->text, offsetOf(*source->text, position)};
}

std::optional<Cursor> Session::cursorAt(const protocol::TextDocumentPositionParams& params) const {
  return cursorAt(params.textDocument.uri, params.position);
}

std::string Session::pathOf(const protocol::Uri& uri) const {
  return parts_.documents.pathOf(uri);
}

protocol::Uri Session::uriOf(const std::string& path) const {
  return parts_.documents.uriOf(path);
}

std::optional<int64_t> Session::versionOf(const std::string& path) const {
  const Document* document = parts_.documents.find(uriOf(path));
  return document != nullptr ? document->version : std::nullopt;
}

ColumnUnit Session::columnUnit() const {
  return state_->columnUnit;
}

size_t Session::offsetOf(const Text& text, protocol::Position position) const {
  return protocol::offsetIn(text, position, columnUnit());
}

Span Session::spanOf(const Text& text, protocol::Range range) const {
  return protocol::spanIn(text, range, columnUnit());
}

protocol::Position Session::positionOf(const Text& text, size_t offset) const {
  return protocol::positionIn(text, offset, columnUnit());
}

protocol::Range Session::rangeOf(const Text& text, Span span) const {
  return {positionOf(text, span.begin), positionOf(text, span.end)};
}

protocol::Location Session::locationOf(const Location& location) const {
  return {uriOf(location.path), rangeOf(*location.text, location.span)};
}

void Session::showMessage(protocol::MessageType type, const std::string& message) const {
  // VS Code makes a link of [text](target) here, also of one that runs a command.
  router().notify<protocol::ShowMessageNotification>({type, replaceAll(printable(message), "](", "] (")});
}

void Session::addCommand(const std::string& name, CommandHandler handler) {
  state_->commands[name] = std::move(handler);
  ExecuteCommandOptions options;
  for (const auto& command : state_->commands) options.commands.push_back(command.first);
  advertise("executeCommandProvider", protocol::toJson(options).text);
}

void Session::onDocument(std::function<void(DocumentEvent, const std::string&)> listener) {
  state_->documentListeners.push_back(std::move(listener));
}

void Session::onKernelsChanged(std::function<void()> listener) {
  state_->kernelListeners.push_back(std::move(listener));
}

void Session::onWorkspaceChanged(std::function<void()> listener) {
  state_->workspaceListeners.push_back(std::move(listener));
}

void Session::documentChanged(DocumentEvent event, const std::string& path) const {
  for (const auto& listener : state_->documentListeners) listener(event, path);
}

void Session::kernelsChanged() const {
  for (const auto& listener : state_->kernelListeners) listener();
}

void Session::workspaceChanged() const {
  for (const auto& listener : state_->workspaceListeners) listener();
}

}  // namespace oclsp
