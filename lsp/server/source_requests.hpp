// Finds the source that a request is about.
#pragma once

#include <functional>
#include <utility>

#include "lsp/analysis/analysis.hpp"
#include "lsp/check/live/live_checks.hpp"
#include "lsp/ide/cursor.hpp"
#include "lsp/server/client.hpp"

namespace oclsp {

class SourceRequests {
 public:
  SourceRequests(const Client& client, Project& project, const LiveChecks& checks,
                 analysis::Analysis& analysis)
      : client_(client), project_(project), checks_(checks), analysis_(analysis) {}

  /// As `Router::on`, but the handler first gets the file, which is null for host code and for one that
  /// cannot be read.
  template <typename Method, typename Handler>
  void onAnyFile(Handler handler) {
    client_.router().on<Method>([this, handler](const auto& params, const auto& reply) {
      withFile(params.textDocument.uri, reply, [=](const SourcePtr& file) { handler(file, params, reply); });
    });
  }
  /// The same, but a request without a file gets an empty answer.
  template <typename Method, typename Handler>
  void onFile(Handler handler) {
    onAnyFile<Method>([handler](const SourcePtr& file, const auto& params, const auto& reply) {
      file ? handler(file, params, reply) : reply({});
    });
  }
  /// The same for a request with a position. The handler first gets an `ide::Cursor`.
  template <typename Method, typename Handler>
  void onCursor(Handler handler) {
    onFile<Method>([this, handler](const SourcePtr& file, const auto& params, const auto& reply) {
      handler(ide::Cursor{file, client_.offsetOf(*file->text(), params.position)}, params, reply);
    });
  }

  /// Until the index is ready a header cannot be told from host code, so this may wait briefly.
  void withFile(const protocol::Uri& uri, const protocol::AnyReply& reply,
                std::function<void(const SourcePtr&)> use);
  /// Waits briefly for the index, and fails the request if the source changes meanwhile.
  void withIndex(const SourceId& source, const protocol::AnyReply& reply, std::function<void()> use);
  /// Calls `use` with the file's symbols, which are null if libclang fails.
  void withSymbols(const SourcePtr& file, const protocol::AnyReply& reply,
                   std::function<void(const analysis::FileSymbols*)> use);
  /// Answers with what `answer` makes of the file's symbols, or with nothing if libclang fails.
  template <typename Result, typename Answer>
  void answerFromSymbols(const SourcePtr& file, const protocol::Reply<Result>& reply, Answer answer) {
    withSymbols(file, reply, [reply, answer](const analysis::FileSymbols* symbols) {
      symbols != nullptr ? reply(answer(*symbols)) : reply({});
    });
  }

 private:
  SourcePtr fileOf(const SourceId& source) const;

  const Client& client_;
  Project& project_;
  const LiveChecks& checks_;
  analysis::Analysis& analysis_;
};

/// Answers a request with what `convert` makes of a feature's result. Cancelling it withdraws the work.
template <typename Result, typename Reply, typename Convert>
ide::Responder<Result> responder(const Reply& reply, Convert convert) {
  return {[reply, convert](Result result) { reply.wanted() ? reply(convert(std::move(result))) : void(); },
          [reply](Ticket work) { reply.keep(std::move(work)); }};
}

}  // namespace oclsp
