#include "lsp/ide/annotations.hpp"
#include "lsp/server/handlers/handlers.hpp"

namespace oclsp {
namespace {

struct InlayHint {
  protocol::Position position;
  std::string label;
  /// 2 stands for a parameter.
  int kind = 2;
  bool paddingRight = true;
  OCLSP_JSON(position, label, kind, paddingRight)
};

using InlayHintRequest =
    protocol::Request<"textDocument/inlayHint", protocol::TextDocumentRangeParams, std::vector<InlayHint>>;
using InlayHintRefreshRequest =
    protocol::Request<"workspace/inlayHint/refresh", protocol::Nothing, protocol::Nothing>;

}  // namespace

void serveInlayHints(Client& client, SourceRequests& requests) {
  client.advertise("inlayHintProvider");
  requests.onFile<InlayHintRequest>([&](const SourcePtr& file, const auto& params, const auto& reply) {
    const Span shown = client.spanOf(*file->text(), params.range);
    requests.answerFromSymbols(file, reply, [&client, file, shown](const analysis::FileSymbols& symbols) {
      return collect(ide::hintsIn(symbols, file->id(), shown), [&](const ide::ParameterHint& hint) {
        return InlayHint{client.positionOf(*file->text(), hint.offset), hint.name + ":"};
      });
    });
  });
}

void refreshInlayHints(const Client& client) {
  if (client.supports("workspace.inlayHint.refreshSupport"))
    client.router().request<InlayHintRefreshRequest>({});
}

}  // namespace oclsp
