#include "lsp/ide/rename.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/limits.hpp"
#include "base/os/files.hpp"
#include "base/strings.hpp"
#include "lsp/server/handlers/handlers.hpp"

namespace oclsp {
namespace {

using protocol::ErrorCode;

using PrepareRenameRequest =
    protocol::Request<"textDocument/prepareRename", protocol::TextDocumentPositionParams,
                      std::optional<protocol::Range>>;

struct RenameRequest {
  static constexpr std::string_view method = "textDocument/rename";
  struct Params {
    protocol::TextDocumentIdentifier textDocument;
    protocol::Position position;
    std::string newName;
    OCLSP_JSON(textDocument, position, newName)
  };
  using Result = std::optional<protocol::WorkspaceEdit>;
};

using RenameReply = protocol::Reply<RenameRequest::Result>;

/// Editors differ on the encoding of a file that is not valid UTF-8, and so on its columns. Returns the first
/// name in a closed file for which that matters, or null.
const Location* withUncertainColumns(const Client& client, const std::vector<Location>& names) {
  std::map<SourceId, bool> hasUnknownEncoding;
  for (const Location& name : names) {
    const auto [file, isNew] = hasUnknownEncoding.try_emplace(name.source);
    if (isNew && !client.hasOpen(name.source) && contains(name.text->view(), "\uFFFD")) {
      const std::string bytes = readFile(name.source.file(), limits::sourceBytes).bytes.value_or("");
      file->second = byteOrderMarkOf(bytes) == ByteOrderMark::None && !isValidUtf8(bytes);
    }
    if (!file->second) continue;
    std::string before(name.text->slice({name.text->lineAround(name.span.begin).begin, name.span.begin}));
    // A stray byte is one character in UTF-8 as in Latin-1.
    if (client.columnUnit() != ColumnUnit::Byte) before = replaceAll(before, "\uFFFD", "");
    if (std::ranges::any_of(before, isContinuationByte)) return &name;
  }
  return nullptr;
}

void answerRename(const Client& client, const std::string& newName, const RenameReply& reply,
                  const ide::RenameOutcome& outcome) {
  if (!outcome.refusal.empty())
    return reply.fail(outcome.isOutdated ? ErrorCode::ContentModified : ErrorCode::RequestFailed,
                      outcome.refusal);
  if (const Location* name = withUncertainColumns(client, outcome.names)) {
    return reply.fail(ErrorCode::RequestFailed,
                      fmt::format("{} is not valid UTF-8, so editors differ on the columns of {}. Open that "
                                  "file, and rename again.",
                                  name->source.name(), name->fileAndLine()));
  }
  protocol::WorkspaceEdit edit;
  for (const Location& name : outcome.names)
    edit.changes[client.uriOf(name.source)].push_back({client.rangeOf(name), newName});
  reply(edit);
  for (const auto& [severity, text] : outcome.notices) client.showMessage(severity, text);
}

/// Serves a request about the name at its position, which fails if that cannot be renamed.
template <typename Method, typename Handler>
void onRenamable(const Client& client, SourceRequests& requests, analysis::Analysis& analysis,
                 Handler handler) {
  client.router().on<Method>([&, handler](const auto& params, const auto& reply) {
    const protocol::Uri& uri = params.textDocument.uri;
    requests.withCursor(
        uri, params.position, OnLaunch::FollowToKernel, reply,
        [&, handler, params, reply](const ide::Cursor& cursor) {
          // The host's own server may have an answer.
          if (!cursor.file && requests.mayBeHost(client.sourceOf(params.textDocument.uri))) return reply({});
          if (!cursor.file) return reply.fail(ErrorCode::RequestFailed, "No OpenCL program reads this file.");
          requests.withSymbols(cursor.file, reply, [=, &analysis](const analysis::FileSymbols* symbols) {
            const ide::RenameTarget target =
                symbols != nullptr
                    ? renameTargetAt(*symbols, cursor)
                    : ide::RenameTarget{"This program could not be read. " + analysis.problem()};
            target.refusal.empty() ? handler(target, cursor, params, reply)
                                   : reply.fail(ErrorCode::RequestFailed, target.refusal);
          });
        });
  });
}

}  // namespace

void serveRename(Client& client, SourceRequests& requests, analysis::Analysis& analysis, Project& project) {
  const bool prepares = client.supports("textDocument.rename.prepareSupport");
  client.advertise("renameProvider", prepares ? R"({"prepareProvider":true})" : "true");
  onRenamable<PrepareRenameRequest>(
      client, requests, analysis,
      [&client](const auto& target, const ide::Cursor& cursor, const auto&, const auto& reply) {
        reply(client.rangeOf(cursor.launch.value_or(target.name)));
      });
  onRenamable<RenameRequest>(
      client, requests, analysis,
      [&](const auto& target, const ide::Cursor&, const auto& params, const RenameReply& reply) {
        ide::rename(analysis, project, target, params.newName,
                    {std::bind_front(answerRename, std::cref(client), params.newName, reply),
                     std::bind_front(&RenameReply::keep, reply)});
      });
}

}  // namespace oclsp
