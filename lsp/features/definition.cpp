// Goes to the definition, the declaration or the type of a name, and to the file of an `#include`.
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/strings.hpp"
#include "lsp/features/session_analysis.hpp"
#include "lsp/features/source_requests.hpp"
#include "lsp/language/spelling.hpp"
#include "lsp/project/project.hpp"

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

/// The places in the settings that define a macro, or else the prelude that has the name.
Locations inSettings(Session& session, const Unit& unit, const std::string& name) {
  Locations found;
  for (const Fragment& fragment : unit.fragments) {
    if (fragment.origin && findWord(fragment.text, name) != std::string::npos)
      return {session.locationOf(*fragment.origin)};
  }
  for (const std::string& path : session.project().configuration().filesFor(unit.path)) {
    const TextPtr text = session.project().textOf(path);
    const std::string_view all = text ? text->view() : "";
    for (size_t at = all.find(name); at != std::string_view::npos; at = all.find(name, at + 1)) {
      const std::string_view before = all.substr(0, at);
      const std::string_view after = all.substr(at + name.size());
      const bool isKey = before.ends_with('"') && (after.starts_with('"') || after.starts_with('('));
      const bool isOption = (before.ends_with("-D") || before.ends_with("-D ")) && !after.empty() &&
                            !isIdentifierChar(after.front());
      if (isKey || isOption) found.push_back(session.locationOf({path, text, {at, at + name.size()}}));
    }
  }
  return found;
}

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

  /// A symbol that no file declares comes from the settings.
  Locations locateSymbol(const language::Site& site) const {
    const Locations inFile = locate(site.name);
    return inFile.empty() ? inSettings(session, survey.assembly().unit, use.symbol->name) : inFile;
  }
};

void toDeclaration(const Jump& jump) {
  jump.reply(jump.locateSymbol(jump.use.symbol->firstDeclaration));
}

void toType(const Jump& jump) {
  jump.reply(jump.locate(jump.use.symbol->typeDefinition));
}

void toDefinition(const Jump& jump) {
  const language::Symbol& symbol = *jump.use.symbol;
  if (symbol.definition) return jump.reply(jump.locateSymbol(*symbol.definition));
  // Another unit may define what this one only declares.
  const language::SearchGoal goal{{jump.cursor.path, jump.cursor.text, jump.use.span}, symbol.name, "", true};
  const auto answer = [&session = jump.session, reply = jump.reply,
                       declared =
                           jump.locateSymbol(symbol.firstDeclaration)](const language::SearchResult& result) {
    Locations defined;
    for (const language::Reference& reference : result.references) {
      if (reference.role == language::Role::Definition)
        defined.push_back(session.locationOf(reference.location));
    }
    reply(defined.empty() ? declared : defined);
  };
  jump.reply.keep(analysisOf(jump.session).search(goal, answer));
}

Locations includedAt(const Session& session, const Assembly& assembly, const Cursor& cursor) {
  for (const Include& include : assembly.includes) {
    if (!include.at || include.target.empty() || include.at->path != cursor.path) continue;
    if (include.at->span.covers({cursor.offset, cursor.offset})) return {{session.uriOf(include.target), {}}};
  }
  return {};
}

Locations definedBySpelling(const Session& session, const Assembly& assembly, const Cursor& cursor) {
  const SourceFile* file = assembly.fileAt(cursor.path);
  const auto name = file != nullptr ? language::spelledNameAt(*file, cursor.offset) : std::nullopt;
  if (!name) return {};
  Locations found;
  for (const Location& location : definitionsIn(assembly, *name))
    found.push_back(session.locationOf(location));
  return found;
}

/// For where the compiler has no symbol. If it could not read the file at all, spelling is not trusted.
void jumpByText(Session& session, const Cursor& cursor, const LocationsReply& reply, bool bySpelling) {
  reply.keep(analysisOf(session).assembly(
      cursor.path, [&session, cursor, reply, bySpelling](const AssemblyPtr& assembly) {
        const Locations included = includedAt(session, *assembly, cursor);
        reply(included.empty() && bySpelling ? definedBySpelling(session, *assembly, cursor) : included);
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
                     const Use* use = survey ? meantAt(*survey, cursor->path, cursor->offset) : nullptr;
                     use != nullptr ? go({session, *cursor, *survey, *use, reply})
                                    : jumpByText(session, *cursor, reply, survey && go != toType);
                   });
      });
}

void installDefinition(Session& session) {
  serve<DefinitionRequest>(session, "definitionProvider", toDefinition);
  serve<DeclarationRequest>(session, "declarationProvider", toDeclaration);
  serve<TypeDefinitionRequest>(session, "typeDefinitionProvider", toType);
}

const Registered<Feature> definitionFeature({installDefinition});

}  // namespace
}  // namespace oclsp
