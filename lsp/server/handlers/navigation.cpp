#include "lsp/ide/navigation/navigation.hpp"

#include "lsp/server/handlers/handlers.hpp"

namespace oclsp {
namespace {

using Locations = std::vector<protocol::Location>;

using DefinitionRequest =
    protocol::Request<"textDocument/definition", protocol::TextDocumentPositionParams, Locations>;
using DeclarationRequest =
    protocol::Request<"textDocument/declaration", protocol::TextDocumentPositionParams, Locations>;
using TypeDefinitionRequest =
    protocol::Request<"textDocument/typeDefinition", protocol::TextDocumentPositionParams, Locations>;

struct ReferenceContext {
  bool includeDeclaration = true;
  OCLSP_JSON(includeDeclaration)
};

struct ReferencesRequest {
  static constexpr std::string_view method = "textDocument/references";
  struct Params {
    protocol::TextDocumentIdentifier textDocument;
    protocol::Position position;
    std::optional<ReferenceContext> context;
    OCLSP_JSON(textDocument, position, context)
  };
  using Result = Locations;
};

enum class HighlightKind { Text = 1, Read, Write };

struct DocumentHighlight {
  protocol::Range range;
  HighlightKind kind = HighlightKind::Text;
  OCLSP_JSON(range, kind)
};

using HighlightRequest =
    protocol::Request<"textDocument/documentHighlight", protocol::TextDocumentPositionParams,
                      std::vector<DocumentHighlight>>;

struct DocumentLink {
  protocol::Range range;
  protocol::Uri target;
  OCLSP_JSON(range, target)
};

using DocumentLinkRequest =
    protocol::Request<"textDocument/documentLink", protocol::TextDocumentParams, std::vector<DocumentLink>>;

template <typename Method>
void serveJump(const Client& client, SourceRequests& requests, analysis::Analysis& analysis, Project& project,
               ide::JumpTarget target) {
  const auto convert = [&client](const std::vector<Location>& places) {
    return collect(places, [&](const Location& place) { return client.locationOf(place); });
  };
  requests.onCursor<Method>(
      [&, target, convert](const ide::Cursor& cursor, const auto&, const auto& reply) {
        requests.withSymbols(
            cursor.file, reply,
            [&analysis, &project, target, convert, cursor, reply](const analysis::FileSymbols* symbols) {
              findTarget(analysis, project, symbols, cursor, target,
                         responder<std::vector<Location>>(reply, convert));
            });
      },
      OnLaunch::FollowToKernel);
}

Locations referencesOf(const Client& client, const analysis::SearchResult& result, ReferenceContext context) {
  if (!result.failure.empty())
    client.showMessage(Severity::Warning, "Some references may be missing. " + result.failure);
  Locations locations;
  for (const analysis::Reference& reference : result.references) {
    if (context.includeDeclaration || reference.role == analysis::Role::Reference)
      locations.push_back(client.locationOf(reference.location));
  }
  for (const LaunchName& launch : result.launches) locations.push_back(client.locationOf(launch.location));
  return locations;
}

std::vector<DocumentHighlight> highlightsOf(const Client& client, const ide::Cursor& cursor,
                                            const analysis::FileSymbols& symbols) {
  std::vector<DocumentHighlight> highlights;
  for (const auto& [span, access] : highlightsAt(symbols, cursor)) {
    const HighlightKind kind = access == ide::Access::Write  ? HighlightKind::Write
                               : access == ide::Access::Read ? HighlightKind::Read
                                                             : HighlightKind::Text;
    highlights.push_back({client.rangeOf(cursor.at(span)), kind});
  }
  return highlights;
}

}  // namespace

void serveNavigation(Client& client, SourceRequests& requests, analysis::Analysis& analysis,
                     Project& project) {
  for (const char* capability : {"definitionProvider", "declarationProvider", "typeDefinitionProvider",
                                 "referencesProvider", "documentHighlightProvider"})
    client.advertise(capability);
  client.advertise("documentLinkProvider", R"({"resolveProvider":false})");

  serveJump<DefinitionRequest>(client, requests, analysis, project, ide::JumpTarget::Definition);
  serveJump<DeclarationRequest>(client, requests, analysis, project, ide::JumpTarget::Declaration);
  serveJump<TypeDefinitionRequest>(client, requests, analysis, project, ide::JumpTarget::Type);
  requests.onCursor<ReferencesRequest>(
      [&](const ide::Cursor& cursor, const auto& params, const auto& reply) {
        const auto answer = [&client, reply, context = params.context.value_or(ReferenceContext())](
                                const analysis::SearchResult& result) {
          reply(referencesOf(client, result, context));
        };
        requests.withSymbols(
            cursor.file, reply, [&analysis, cursor, reply, answer](const analysis::FileSymbols* symbols) {
              const auto goal = symbols != nullptr ? referenceGoalAt(*symbols, cursor) : std::nullopt;
              goal ? reply.keep(analysis.search(*goal, answer)) : reply({});
            });
      },
      OnLaunch::FollowToKernel);
  requests.onCursor<HighlightRequest>([&](const ide::Cursor& cursor, const auto&, const auto& reply) {
    requests.answerFromSymbols(cursor.file, reply, std::bind_front(highlightsOf, std::cref(client), cursor));
  });
  requests.onFile<DocumentLinkRequest>([&](const SourcePtr& file, const auto&, const auto& reply) {
    reply.keep(analysis.prepared(file->id(), [&client, file, reply](const PreparedUnitPtr& prepared) {
      std::vector<DocumentLink> links;
      for (const Include* include : ide::linksIn(*prepared, file->id())) {
        if (include->at) links.push_back({client.rangeOf(*include->at), client.uriOf(include->target)});
      }
      reply(links);
    }));
  });
}

}  // namespace oclsp
