// Tells an editor where the kernels in host code are, so that it can colour them and leave the rest alone.
// Semantic tokens would not do: an editor takes those from one server only.
#include <array>

#include "lsp/ide/host_code.hpp"
#include "lsp/server/handlers/handlers.hpp"

namespace oclsp {
namespace {

struct HostToken {
  protocol::Range range;
  std::string kind;
  OCLSP_JSON(range, kind)
};

struct HostStrings {
  std::vector<protocol::Range> ranges;
  std::vector<HostToken> tokens;
  OCLSP_JSON(ranges, tokens)
};

using HostStringsRequest = protocol::Request<"oclsp/hostStrings", protocol::TextDocumentParams, HostStrings>;

HostStrings hostStringsOf(const Client& client, const HostFile& host) {
  constexpr std::array names{"plain",  "keyword", "type",    "function", "constant",
                             "number", "string",  "comment", "directive"};
  static_assert(names.size() == static_cast<size_t>(ide::StringTokenKind::Directive) + 1);
  HostStrings result;
  for (const Span span : ide::servedSpansIn(host)) result.ranges.push_back(client.rangeOf(host.locate(span)));
  for (const auto& [span, kind] : ide::tokensInStrings(host))
    result.tokens.push_back({client.rangeOf(host.locate(span)), names.at(static_cast<size_t>(kind))});
  return result;
}

}  // namespace

void serveHostStrings(Client& client, SourceRequests& requests) {
  client.router().on<HostStringsRequest>([&](const auto& params, const auto& reply) {
    requests.withHost(client.sourceOf(params.textDocument.uri), reply,
                      [&client, reply](const HostFilePtr& host) {
                        reply(host ? hostStringsOf(client, *host) : HostStrings());
                      });
  });
}

}  // namespace oclsp
