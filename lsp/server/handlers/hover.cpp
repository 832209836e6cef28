#include <utility>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/ide/host_code.hpp"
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

constexpr const char* hoverFormats = "textDocument.hover.contentFormat";

std::optional<Hover> hoverOnField(const Client& client, Project& project, const HostFile& host,
                                  size_t offset) {
  for (const ide::AssumedValue& field : ide::assumedValuesIn(project, host)) {
    if (!field.span.contains(offset)) continue;
    const std::string text = fmt::format(
        "Only the running host knows this value, so oclsp assumes {}. To check another, give {} under "
        "`\"replace\"` in `oclsp.json`.",
        field.value.empty() ? "nothing" : markdownCode(field.value), markdownCode('"' + field.key + '"'));
    return Hover{client.markup(hoverFormats, text), client.rangeOf(host.locate(field.span))};
  }
  return std::nullopt;
}

}  // namespace

void serveHover(Client& client, SourceRequests& requests, Project& project,
                std::vector<ide::HoverProvider> providers) {
  client.advertise("hoverProvider");
  const auto inCode = [&client, providers = std::move(providers)](
                          const ide::Cursor& cursor, const protocol::Reply<HoverRequest::Result>& reply) {
    const auto convert = [&client, cursor](const ide::HoverText& text) -> std::optional<Hover> {
      if (text.markdown.empty()) return std::nullopt;
      const std::optional<Location> word =
          cursor.launch || !text.span ? cursor.launch : cursor.at(*text.span);
      return Hover{client.markup(hoverFormats, text.markdown),
                   word ? std::optional(client.rangeOf(*word)) : std::nullopt};
    };
    ide::hover(providers, cursor, responder<ide::HoverText>(reply, convert));
  };
  client.router().on<HoverRequest>([&, inCode](const auto& params, const auto& reply) {
    requests.withHost(
        client.sourceOf(params.textDocument.uri), reply, [&, inCode, params, reply](const HostFilePtr& host) {
          const auto assumed =
              host ? hoverOnField(client, project, *host, client.offsetOf(*host->text(), params.position))
                   : std::nullopt;
          if (assumed) return reply(assumed);
          requests.withCursor(params.textDocument.uri, params.position, OnLaunch::FollowToKernel, reply,
                              [inCode, reply](const ide::Cursor& cursor) {
                                cursor.file ? inCode(cursor, reply) : reply({});
                              });
        });
  });
}

}  // namespace oclsp
