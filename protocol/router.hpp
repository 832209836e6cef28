// JSON-RPC with the lifecycle of LSP. A method is a type, and its handler sees neither JSON nor an id:
//
//   using HoverRequest = Request<"textDocument/hover", TextDocumentPositionParams, std::optional<Hover>>;
//
//   router.on<HoverRequest>([](const TextDocumentPositionParams& params, Reply<std::optional<Hover>> reply) {
//     reply(std::nullopt);
//   });
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/event_loop.hpp"
#include "protocol/json_mapping.hpp"

namespace oclsp::protocol {

enum class ErrorCode {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  InternalError = -32603,
  ServerNotInitialized = -32002,
  RequestCancelled = -32800,
  ContentModified = -32801,
  RequestFailed = -32803,
};

/// The right to answer one request. Copies share it. The first answer counts and later ones are ignored; the
/// router answers by itself when the client cancels, when the handler throws and when the last copy goes.
class AnyReply {
 public:
  struct OpenRequest;
  explicit AnyReply(std::shared_ptr<OpenRequest> pending) : pending_(std::move(pending)) {}

  void fail(ErrorCode code, std::string_view message) const;
  /// False once the request is answered or cancelled.
  bool wanted() const;
  /// Holds `work` for as long as an answer is wanted, so that cancelling the request withdraws it.
  void keep(Ticket work) const;

 protected:
  void succeed(const RawJson& result) const;

 private:
  std::shared_ptr<OpenRequest> pending_;
};

template <typename Result>
class Reply : public AnyReply {
 public:
  explicit Reply(AnyReply reply) : AnyReply(std::move(reply)) {}

  void operator()(const Result& result) const { succeed(toJson(result)); }
};

template <typename Method>
concept RequestMethod = requires { typename Method::Result; };

class Router {
 public:
  /// `send` gets the body of each outgoing message.
  explicit Router(std::function<void(std::string)> send);
  ~Router();

  /// `handler` takes the params and, for a request, a Reply. If it throws BadJson, the request gets
  /// InvalidParams, as it does for params of the wrong type.
  template <typename Method, typename Handler>
  void on(Handler handler) {
    using Params = typename Method::Params;
    if constexpr (RequestMethod<Method>) {
      onRequest(Method::method, [handler = std::move(handler)](JsonView params, AnyReply reply) mutable {
        handler(fromJson<Params>(params), Reply<typename Method::Result>(std::move(reply)));
      });
    } else {
      onNotification(Method::method, [handler = std::move(handler)](JsonView params) mutable {
        handler(fromJson<Params>(params));
      });
    }
  }

  template <typename Method>
  void notify(const typename Method::Params& params) {
    sendNotification(Method::method, toJson(params));
  }

  /// `done` gets nothing if the client answers with an error or with the wrong type. It may never answer.
  template <RequestMethod Method>
  void request(const typename Method::Params& params,
               std::function<void(std::optional<typename Method::Result>)> done = {}) {
    sendRequest(Method::method, toJson(params), [done = std::move(done)](std::optional<JsonView> json) {
      std::optional<typename Method::Result> result;
      try {
        if (json) result = fromJson<typename Method::Result>(*json);
      } catch (const BadJson&) {
        result.reset();
      }
      if (done) done(std::move(result));
    });
  }

  /// Handles the body of one incoming message, whatever it holds.
  void receive(std::string body);
  /// Answers a message that could not be read at all.
  void refuse(ErrorCode code, std::string_view message);
  /// Whether `shutdown` has been received.
  bool shutDown() const;
  /// Fails the requests that are still open, and lets go of all handlers and callbacks.
  void close();

  struct Dispatcher;

 private:
  void onRequest(std::string_view method, std::function<void(JsonView, AnyReply)> handler);
  void onNotification(std::string_view method, std::function<void(JsonView)> handler);
  void sendNotification(std::string_view method, const RawJson& params);
  void sendRequest(std::string_view method, const RawJson& params,
                   std::function<void(std::optional<JsonView>)> done);

  std::shared_ptr<Dispatcher> state_;
};

}  // namespace oclsp::protocol
