// Lists the uses of a name in the whole project.
#include <optional>
#include <string_view>
#include <vector>

#include "lsp/features/session_analysis.hpp"
#include "lsp/features/source_requests.hpp"
#include "lsp/language/spelling.hpp"

namespace oclsp {
namespace {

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
  using Result = std::vector<protocol::Location>;
};

void findReferences(Session& session, const ReferencesRequest::Params& params,
                    const protocol::Reply<ReferencesRequest::Result>& reply) {
  const auto cursor = session.cursorAt(params.textDocument.uri, params.position);
  if (!cursor) return reply({});
  const bool declarations = params.context.value_or(ReferenceContext{}).includeDeclaration;
  const auto answer = [&session, declarations, reply](const language::SearchResult& result) {
    if (!result.failure.empty()) {
      session.showMessage(protocol::MessageType::Warning,
                          "Some references may be missing. " + result.failure);
    }
    std::vector<protocol::Location> locations;
    for (const language::Reference& reference : result.references) {
      if (declarations || reference.role == language::Role::Reference)
        locations.push_back(session.locationOf(reference.location));
    }
    reply(locations);
  };
  withSurvey(session, {cursor->path, cursor->text}, reply,
             [&session, cursor, reply, answer](const auto& survey) {
               const language::Use* use = survey ? meantAt(*survey, cursor->path, cursor->offset) : nullptr;
               language::SearchGoal goal;
               if (use != nullptr) {
                 goal = {{cursor->path, cursor->text, use->span}, use->symbol->name};
               } else {
                 const SourceFile* file = survey ? survey->assembly().fileAt(cursor->path) : nullptr;
                 const auto spelled =
                     file != nullptr ? language::spelledNameAt(*file, cursor->offset) : std::nullopt;
                 if (!spelled) return reply({});
                 goal = {.origin = spelled->at, .name = spelled->name, .bySpelling = true};
               }
               reply.keep(analysisOf(session).search(goal, answer));
             });
}

void installReferences(Session& session) {
  session.advertise("referencesProvider");
  onSourceRequest<ReferencesRequest>(
      session, [&session](const auto& params, const auto& reply) { findReferences(session, params, reply); });
}

const Registered<Feature> referencesFeature({installReferences});

}  // namespace
}  // namespace oclsp
