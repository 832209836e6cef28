// Goes to the definition, the declaration or the type of a name, and to the file of an `#include`.
#include <optional>
#include <string_view>
#include <vector>

#include "lsp/features/session_analysis.hpp"
#include "lsp/features/source_requests.hpp"

namespace oclsp {
namespace {

using language::Survey;
using language::Use;
using Locations = std::vector<protocol::Location>;
using LocationsReply = protocol::Reply<Locations>;

struct JumpRequest {
  using Params = protocol::TextDocumentPositionParams;
  using Result = Locations;
};

struct DefinitionRequest : JumpRequest {
  static constexpr std::string_view method = "textDocument/definition";
};

struct DeclarationRequest : JumpRequest {
  static constexpr std::string_view method = "textDocument/declaration";
};

struct TypeDefinitionRequest : JumpRequest {
  static constexpr std::string_view method = "textDocument/typeDefinition";
};

struct Jump {
  Session& session;
  const Cursor& cursor;
  const Survey& survey;
  const Use& use;
  const LocationsReply& reply;

  Locations locate(const std::optional<language::Place>& place) const {
    const std::optional<Location> location = place ? survey.locate(*place) : std::nullopt;
    return location ? Locations{session.locationOf(*location)} : Locations{};
  }
};

void toDeclaration(const Jump& jump) {
  jump.reply(jump.locate(jump.use.symbol->firstDeclaration.name));
}

void toType(const Jump& jump) {
  jump.reply(jump.locate(jump.use.symbol->typeDefinition));
}

void toDefinition(const Jump& jump) {
  const language::Symbol& symbol = *jump.use.symbol;
  if (symbol.definition) return jump.reply(jump.locate(symbol.definition->name));
  // Another unit may define what this one only declares.
  const language::SearchGoal goal{{jump.cursor.path, jump.cursor.text, jump.use.span}, symbol.name, "", true};
  const auto answer = [&session = jump.session, reply = jump.reply,
                       declared =
                           jump.locate(symbol.firstDeclaration.name)](const language::SearchResult& result) {
    Locations defined;
    for (const language::Reference& reference : result.references) {
      if (reference.role == language::Role::Definition)
        defined.push_back(session.locationOf(reference.location));
    }
    reply(defined.empty() ? declared : defined);
  };
  jump.reply.keep(analysisOf(jump.session).search(goal, answer));
}

void toIncludedFile(Session& session, const Cursor& cursor, const LocationsReply& reply) {
  reply.keep(
      analysisOf(session).assembly(cursor.path, [&session, cursor, reply](const AssemblyPtr& assembly) {
        for (const Include& include : assembly->includes) {
          if (!include.at || include.target.empty() || include.at->path != cursor.path) continue;
          if (include.at->span.covers({cursor.offset, cursor.offset}))
            return reply({{session.uriOf(include.target), {}}});
        }
        reply({});
      }));
}

template <typename Method>
void serve(Session& session, const char* capability, void (*go)(const Jump&)) {
  session.advertise(capability);
  onSourceRequest<Method>(
      session, [&session, go](const JumpRequest::Params& params, const LocationsReply& reply) {
        const std::optional<Cursor> cursor = session.cursorAt(params);
        if (!cursor) return reply({});
        withSurvey(session, {cursor->path, cursor->text}, reply,
                   [&session, go, cursor, reply](const auto& survey) {
                     const Use* use = survey ? survey->useAt(cursor->path, cursor->offset) : nullptr;
                     use != nullptr ? go({session, *cursor, *survey, *use, reply})
                                    : toIncludedFile(session, *cursor, reply);
                   });
      });
}

void install(Session& session) {
  serve<DefinitionRequest>(session, "definitionProvider", toDefinition);
  serve<DeclarationRequest>(session, "declarationProvider", toDeclaration);
  serve<TypeDefinitionRequest>(session, "typeDefinitionProvider", toType);
}

const Registered<Feature> feature({install});

}  // namespace
}  // namespace oclsp
