// Requests about one file. Until the index is ready, a header cannot be told from host code.
#pragma once

#include <functional>

#include "lsp/server/session.hpp"

namespace oclsp {

/// Calls `go` at once if it is known whether a program reads the file, and otherwise after a brief wait for
/// the index. The request fails instead if the file has changed meanwhile.
void whenSourceIsKnown(Session& session, const protocol::Uri& uri, const protocol::AnyReply& reply,
                       std::function<void()> go);

/// As `Router::on`, for a handler that calls `Session::sourceOf` or `Session::cursorAt`.
template <typename Method, typename Handler>
void onSourceRequest(Session& session, Handler handler) {
  session.router().on<Method>([&session, handler](const auto& params, const auto& reply) {
    whenSourceIsKnown(session, params.textDocument.uri, reply, [=] { handler(params, reply); });
  });
}

}  // namespace oclsp
