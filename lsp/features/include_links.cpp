// Makes each `#include` a link to the file that the driver would get for it.
#include <map>
#include <string_view>
#include <vector>

#include "lsp/features/session_analysis.hpp"
#include "lsp/features/source_requests.hpp"

namespace oclsp {
namespace {

struct DocumentLink {
  protocol::Range range;
  protocol::Uri target;
  OCLSP_JSON(range, target)
};

struct DocumentLinkRequest {
  static constexpr std::string_view method = "textDocument/documentLink";
  using Params = protocol::TextDocumentParams;
  using Result = std::vector<DocumentLink>;
};

std::vector<DocumentLink> linksIn(const Session& session, const Assembly& assembly, const std::string& path) {
  // A header that is read twice has each of its lines in the list twice.
  std::map<Span, const Include*> lines;
  for (const Include& include : assembly.includes) {
    if (!include.at || include.at->path != path || include.target.empty()) continue;
    const Include*& kept = lines[include.at->span];
    if (kept == nullptr || (include.live && !kept->live)) kept = &include;
  }
  std::vector<DocumentLink> links;
  links.reserve(lines.size());
  for (const auto& [span, include] : lines) {
    links.push_back({session.rangeOf(*include->at->text, span), session.uriOf(include->target)});
  }
  return links;
}

void installIncludeLinks(Session& session) {
  session.advertise("documentLinkProvider", R"({"resolveProvider":false})");
  onSourceRequest<DocumentLinkRequest>(session, [&session](const auto& params, const auto& reply) {
    const auto source = session.sourceOf(params.textDocument.uri);
    if (!source) return reply({});
    reply.keep(
        analysisOf(session).assembly(source->path, [&session, source, reply](const AssemblyPtr& assembly) {
          reply(linksIn(session, *assembly, source->path));
        }));
  });
}

const Registered<Feature> includeLinksFeature({installIncludeLinks});

}  // namespace
}  // namespace oclsp
