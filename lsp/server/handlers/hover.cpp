#include <utility>

#include "lsp/server/handlers/handlers.hpp"

namespace oclsp {
namespace {

struct Hover {
  protocol::MarkupContent contents;
  std::optional<protocol::Range> range;
  OCLSP_JSON(contents, range)
};

using HoverRequest =
    protocol::Request<"textDocument/hover", protocol::TextDocumentPositionParams, std::optional<Hover>>;

}  // namespace

void serveHover(Client& client, SourceRequests& requests, std::vector<ide::HoverProvider> providers) {
  client.advertise("hoverProvider");
  requests.onCursor<HoverRequest>(
      [&client, providers = std::move(providers)](const ide::Cursor& cursor, const auto&, const auto& reply) {
        const auto convert = [&client, cursor](const ide::HoverText& text) -> std::optional<Hover> {
          if (text.markdown.empty()) return std::nullopt;
          return Hover{client.markup("textDocument.hover.contentFormat", text.markdown),
                       text.span ? std::optional(client.rangeOf(cursor.at(*text.span))) : std::nullopt};
        };
        ide::hover(providers, cursor, responder<ide::HoverText>(reply, convert));
      });
}

}  // namespace oclsp
