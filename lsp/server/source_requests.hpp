// Finds the source that a request is about.
#pragma once

#include <functional>
#include <utility>

#include "lsp/analysis/analysis.hpp"
#include "lsp/check/live/live_checks.hpp"
#include "lsp/ide/cursor.hpp"
#include "lsp/server/client.hpp"

namespace oclsp {

/// Whether a cursor on a host's name for a kernel counts as being on that kernel's own name.
enum class OnLaunch { Nothing, FollowToKernel };

class SourceRequests {
 public:
  SourceRequests(EventLoop& loop, const Client& client, Project& project, const LiveChecks& checks,
                 analysis::Analysis& analysis)
      : loop_(loop), client_(client), project_(project), checks_(checks), analysis_(analysis) {}

  /// As `Router::on`, but the handler first gets the file. A request about host code, or about a file that
  /// cannot be read, gets an empty answer.
  template <typename Method, typename Handler>
  void onFile(Handler handler) {
    client_.router().on<Method>([this, handler](const auto& params, const auto& reply) {
      withFile(params.textDocument.uri, reply,
               [=](const SourcePtr& file) { file ? handler(file, params, reply) : reply({}); });
    });
  }
  /// The same for a request with a position, which may also lie in a host's string. The handler first gets an
  /// `ide::Cursor`.
  template <typename Method, typename Handler>
  void onCursor(Handler handler, OnLaunch onLaunch = OnLaunch::Nothing) {
    client_.router().on<Method>([this, handler, onLaunch](const auto& params, const auto& reply) {
      withCursor(params.textDocument.uri, params.position, onLaunch, reply, [=](const ide::Cursor& cursor) {
        cursor.file ? handler(cursor, params, reply) : reply({});
      });
    });
  }

  /// The cursor has no file if the position lies in no OpenCL C.
  void withCursor(const protocol::Uri& uri, protocol::Position position, OnLaunch onLaunch,
                  const protocol::AnyReply& reply, std::function<void(const ide::Cursor&)> use);
  /// Waits until the document has been parsed. `use` gets null unless it is host code that has to do with
  /// OpenCL.
  void withHost(const SourceId& document, const protocol::AnyReply& reply,
                std::function<void(const HostFilePtr&)> use);
  bool mayBeHost(const SourceId& document) const {
    return project_.hosts().languageOf(document) != HostLanguage::None;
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

  EventLoop& loop_;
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
