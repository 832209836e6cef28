#include "protocol/router.hpp"

#include <cstdint>
#include <exception>
#include <map>
#include <vector>

#include <fmt/core.h>

#include "base/encoding.hpp"
#include "base/strings.hpp"
#include "protocol/window.hpp"

namespace oclsp::protocol {
namespace {

struct ResponseError {
  ErrorCode code;
  std::string message;
  OCLSP_JSON(code, message)
};

struct Outgoing {
  std::string_view jsonrpc = "2.0";
  std::optional<RawJson> id;
  std::optional<std::string_view> method;
  std::optional<RawJson> params;
  std::optional<RawJson> result;
  std::optional<ResponseError> error;
  OCLSP_JSON(jsonrpc, id, method, params, result, error)
};

/// JSON-RPC allows params to be left out, but not to be null.
std::optional<RawJson> unlessNull(const RawJson& params) {
  return params.text == "null" ? std::nullopt : std::optional(params);
}

bool isId(JsonView id) {
  return id.isInteger() || id.isString();
}

bool isResponse(JsonView message) {
  return !message["method"].present() && (message["result"].present() || message["error"].present());
}

/// Why this is neither a request nor a notification, or null.
const char* faultIn(JsonView message) {
  if (!message.isObject()) return "A message must be one JSON object.";
  if (message["jsonrpc"].text() != R"("2.0")") return R"(A message must have "jsonrpc": "2.0".)";
  if (!message["method"].isString()) return "A request or notification must have a string as its method.";
  if (message["id"].present() && !isId(message["id"])) return "An id must be an integer or a string.";
  return nullptr;
}

enum class Phase { Uninitialized, Running, ShutDown };

}  // namespace

struct Router::Dispatcher : std::enable_shared_from_this<Dispatcher> {
  std::function<void(std::string)> transmit;
  Phase phase = Phase::Uninitialized;
  std::map<std::string, std::function<void(JsonView, AnyReply)>, std::less<>> requestHandlers;
  std::map<std::string, std::function<void(JsonView)>, std::less<>> notificationHandlers;
  /// The client's unanswered requests, by the text of their id, which a faulty client may repeat.
  std::multimap<std::string, std::weak_ptr<AnyReply::OpenRequest>> open;
  /// The server's unanswered requests, likewise.
  std::map<std::string, std::function<void(std::optional<JsonView>)>> awaited;
  uint64_t lastId = 0;

  void send(const Outgoing& message) const { transmit(toJson(message).text); }
  void sendError(JsonView id, ErrorCode code, std::string_view message) const {
    send({.id = RawJson{isId(id) ? id.text() : "null"}, .error = ResponseError{code, printable(message)}});
  }
  /// Reports a fault that belongs to no request, so that no response can carry it.
  void log(std::string_view message) const {
    send({.method = LogMessageNotification::method,
          .params = toJson(MessageParams{MessageType::Error, printable(message)})});
  }

  void dispatch(JsonView message);
  void handleRequest(const std::string& method, JsonView id, JsonView params);
  void handleNotification(const std::string& method, JsonView params);
  void handleResponse(JsonView message);
  void cancel(const std::string& id, std::string_view reason);
};

struct AnyReply::OpenRequest {
  /// Empty once the request is answered.
  std::weak_ptr<Router::Dispatcher> router;
  decltype(Router::Dispatcher::open)::iterator entry;
  std::vector<Ticket> work;
  bool initializes = false;

  ~OpenRequest() { answer({.error = ResponseError{ErrorCode::InternalError, "The request was dropped."}}); }

  void answer(Outgoing response) {
    const auto state = std::exchange(router, {}).lock();
    if (!state) return;
    response.id = RawJson{entry->first};
    state->open.erase(entry);
    if (initializes && response.result) state->phase = Phase::Running;
    state->send(response);
    // The work may hold the last reference to this object, so nothing may follow its release.
    std::exchange(work, {});
  }
};

void AnyReply::succeed(const RawJson& result) const {
  pending_->answer({.result = result});
}

void AnyReply::fail(ErrorCode code, std::string_view message) const {
  pending_->answer({.error = ResponseError{code, printable(message)}});
}

bool AnyReply::wanted() const {
  return !pending_->router.expired();
}

void AnyReply::keep(Ticket work) const {
  if (wanted()) pending_->work.push_back(std::move(work));
}

void Router::Dispatcher::dispatch(JsonView message) {
  if (isResponse(message)) return handleResponse(message);
  const JsonView id = message["id"];
  if (const char* fault = faultIn(message)) return sendError(id, ErrorCode::InvalidRequest, fault);
  const std::string& method = message["method"].asString();
  if (id.present()) return handleRequest(method, id, message["params"]);
  handleNotification(method, message["params"]);
}

void Router::Dispatcher::handleRequest(const std::string& method, JsonView id, JsonView params) {
  const auto pending = std::make_shared<AnyReply::OpenRequest>();
  pending->router = weak_from_this();
  pending->entry = open.emplace(id.text(), pending);
  pending->initializes = method == "initialize";
  const AnyReply reply(pending);

  if (phase == Phase::Uninitialized && !pending->initializes) {
    return reply.fail(ErrorCode::ServerNotInitialized, "Send initialize first.");
  }
  if (phase == Phase::ShutDown)
    return reply.fail(ErrorCode::InvalidRequest, "The server was shut down; send exit.");
  if (phase == Phase::Running && pending->initializes) {
    return reply.fail(ErrorCode::InvalidRequest, "The server is initialised already.");
  }
  if (method == "shutdown") {
    phase = Phase::ShutDown;
    return Reply<Nothing>(reply)({});
  }
  const auto handler = requestHandlers.find(method);
  if (handler == requestHandlers.end())
    return reply.fail(ErrorCode::MethodNotFound, "Unknown method " + method);
  try {
    handler->second(params, reply);
  } catch (const BadJson& error) {
    reply.fail(ErrorCode::InvalidParams, fmt::format("Invalid params for {}: {}", method, error.what()));
  } catch (const std::exception& error) {
    reply.fail(ErrorCode::InternalError, fmt::format("{} failed: {}", method, error.what()));
  }
}

void Router::Dispatcher::handleNotification(const std::string& method, JsonView params) {
  if (method == "$/cancelRequest") return cancel(params["id"].text(), "The request was cancelled.");
  const auto handler = notificationHandlers.find(method);
  if (handler == notificationHandlers.end() || (phase != Phase::Running && method != "exit")) return;
  try {
    handler->second(params);
  } catch (const std::exception& error) {
    log(fmt::format("Ignored {}: {}", method, error.what()));
  }
}

void Router::Dispatcher::handleResponse(JsonView message) {
  const auto request = awaited.extract(message["id"].text());
  if (request) request.mapped()(message["error"].isNull() ? std::optional(message["result"]) : std::nullopt);
}

void Router::Dispatcher::cancel(const std::string& id, std::string_view reason) {
  const auto request = open.find(id);
  if (request != open.end()) AnyReply(request->second.lock()).fail(ErrorCode::RequestCancelled, reason);
}

Router::Router(std::function<void(std::string)> send) : state_(std::make_shared<Dispatcher>()) {
  state_->transmit = std::move(send);
}

Router::~Router() {
  close();
}

void Router::receive(std::string body) {
  const bool wasUtf8 = isValidUtf8(body);
  JsonDocument document;
  try {
    document = JsonDocument(wasUtf8 ? std::move(body) : toValidUtf8(body));
  } catch (const BadJson& error) {
    return refuse(ErrorCode::ParseError, fmt::format("A message is not valid JSON: {}", error.what()));
  }
  const JsonView message = document.root();
  if (!wasUtf8) {
    // Only a request is refused. Losing an edit would leave the document wrong until it is opened again.
    const JsonView id = isResponse(message) ? JsonView() : message["id"];
    state_->sendError(id, ErrorCode::ParseError, "A message is not valid UTF-8.");
    if (id.present()) return;
  }
  state_->dispatch(message);
}

void Router::refuse(ErrorCode code, std::string_view message) {
  state_->sendError({}, code, message);
}

bool Router::shutDown() const {
  return state_->phase == Phase::ShutDown;
}

void Router::close() {
  while (!state_->open.empty()) state_->cancel(state_->open.begin()->first, "The server is ending.");
  state_->awaited.clear();
  state_->requestHandlers.clear();
  state_->notificationHandlers.clear();
}

void Router::onRequest(std::string_view method, std::function<void(JsonView, AnyReply)> handler) {
  state_->requestHandlers[std::string(method)] = std::move(handler);
}

void Router::onNotification(std::string_view method, std::function<void(JsonView)> handler) {
  state_->notificationHandlers[std::string(method)] = std::move(handler);
}

void Router::sendNotification(std::string_view method, const RawJson& params) {
  state_->send({.method = method, .params = unlessNull(params)});
}

void Router::sendRequest(std::string_view method, const RawJson& params,
                         std::function<void(std::optional<JsonView>)> done) {
  const RawJson id = toJson(++state_->lastId);
  state_->awaited[id.text] = std::move(done);
  state_->send({.id = id, .method = method, .params = unlessNull(params)});
}

}  // namespace oclsp::protocol
