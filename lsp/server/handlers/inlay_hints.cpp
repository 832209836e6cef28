#include "base/strings.hpp"
#include "lsp/ide/annotations.hpp"
#include "lsp/ide/host_code.hpp"
#include "lsp/server/handlers/handlers.hpp"

namespace oclsp {
namespace {

struct InlayHint {
  protocol::Position position;
  std::string label;
  /// 2 stands for a parameter.
  std::optional<int> kind = 2;
  bool paddingRight = true;
  std::optional<bool> paddingLeft;
  OCLSP_JSON(position, label, kind, paddingRight, paddingLeft)
};

using InlayHintRequest =
    protocol::Request<"textDocument/inlayHint", protocol::TextDocumentRangeParams, std::vector<InlayHint>>;
using InlayHintRefreshRequest =
    protocol::Request<"workspace/inlayHint/refresh", protocol::Nothing, protocol::Nothing>;

std::vector<InlayHint> assumptionHints(const Client& client, Project& project, const HostFile& host,
                                       protocol::Range range) {
  const Span shown = client.spanOf(*host.text(), range);
  std::vector<InlayHint> hints;
  for (const ide::AssumedValue& field : ide::assumedValuesIn(project, host)) {
    if (!shown.covers({field.span.end, field.span.end})) continue;
    hints.push_back({client.positionOf(*host.text(), field.span.end),
                     "assumed " + (field.value.empty() ? "empty" : oneLine(field.value)), std::nullopt, true,
                     true});
  }
  return hints;
}

}  // namespace

void serveInlayHints(Client& client, SourceRequests& requests, Project& project) {
  client.advertise("inlayHintProvider");
  client.router().on<InlayHintRequest>([&](const auto& params, const auto& reply) {
    requests.withFile(params.textDocument.uri, reply, [&, params, reply](const SourcePtr& file) {
      if (!file) {
        const HostFilePtr host = project.hosts().find(client.sourceOf(params.textDocument.uri));
        return reply(host ? assumptionHints(client, project, *host, params.range) : std::vector<InlayHint>());
      }
      const Span shown = client.spanOf(*file->text(), params.range);
      requests.answerFromSymbols(file, reply, [&client, file, shown](const analysis::FileSymbols& symbols) {
        return collect(ide::hintsIn(symbols, file->id(), shown), [&](const ide::ParameterHint& hint) {
          return InlayHint{client.positionOf(*file->text(), hint.offset), hint.name + ":"};
        });
      });
    });
  });
}

void refreshInlayHints(const Client& client) {
  if (client.supports("workspace.inlayHint.refreshSupport"))
    client.router().request<InlayHintRefreshRequest>({});
}

}  // namespace oclsp
