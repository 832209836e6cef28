#include "lsp/server/serve.hpp"

#include <exception>
#include <optional>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "base/os/console.hpp"
#include "base/os/installation.hpp"
#include "base/os/process.hpp"
#include "lsp/server/connection.hpp"
#include "lsp/server/server.hpp"
#include "protocol/window.hpp"

namespace oclsp {
namespace {

/// One client, from the first byte to the exit status.
class Service {
 public:
  Service()
      : connection_(
            loop_, [this](protocol::Frame frame) { guarded([&] { receive(std::move(frame)); }); },
            [this](Connection::Ending ending) { stop(ending == Connection::Ending::Signal); }),
        router_([this](const std::string& body) { connection_.send(body); }) {
    router_.on<protocol::InitializeRequest>([this](const auto& params, const auto& reply) {
      server_.emplace(loop_, router_, params);
      reply({server_->capabilities(), {"oclsp", std::string(version())}});
      // A process that cannot be seen from the start is outside the server's container, and not dead.
      const int editor = params.processId.value_or(0);
      if (editor > 0 && processIsRunning(editor)) connection_.watchProcess(editor);
      server_->start();
    });
    router_.on<protocol::ExitNotification>([this](protocol::Nothing) { stop(false); });
  }

  ~Service() { router_.close(); }

  int run() {
    while (!status_) guarded([this] { loop_.run(); });
    return *status_;
  }

 private:
  /// A fault in one task is no reason to lose the user's session.
  template <typename Task>
  static void guarded(Task task) {
    try {
      task();
    } catch (const std::exception& error) {
      complain(fmt::format("internal error: {}; restart the server if results look wrong", error.what()));
    }
  }

  void receive(protocol::Frame frame) {
    switch (frame.kind) {
      case protocol::FrameKind::Message:
        return router_.receive(std::move(frame.text));
      case protocol::FrameKind::Malformed:
        return router_.refuse(protocol::ErrorCode::ParseError, frame.text);
      case protocol::FrameKind::TooLarge:
        router_.refuse(protocol::ErrorCode::InvalidRequest, frame.text);
        return router_.notify<protocol::ShowMessageNotification>(
            {protocol::MessageType::Error, frame.text + " A file that large cannot be checked; close it."});
    }
  }

  void stop(bool bySignal) {
    status_ = bySignal || router_.shutDown() ? 0 : 1;
    connection_.stopListening();
    loop_.stop();
  }

  EventLoop loop_;
  Connection connection_;
  protocol::Router router_;
  std::optional<Server> server_;
  std::optional<int> status_;
};

}  // namespace

int serve() {
  if (isTerminal(Stream::Output))
    complain("waiting for an editor to speak LSP; see `oclsp --help` for the commands");
  return Service().run();
}

}  // namespace oclsp
