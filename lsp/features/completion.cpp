// Completion. Long lists leave out the built-ins' documentation, which the editor asks for item by item.
#include "lsp/assist/completion.hpp"

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/features/session_analysis.hpp"
#include "lsp/features/source_requests.hpp"
#include "lsp/features/value_sets.hpp"
#include "lsp/project/project.hpp"
#include "lsp/server/session.hpp"

namespace oclsp {
namespace {

using assist::Place;
using assist::SuggestionKind;

constexpr const char* documentationFormats = "textDocument.completion.completionItem.documentationFormat";
/// Up to this many items come with their documentation, for editors that never ask for it.
constexpr size_t shortList = 12;
constexpr int snippetFormat = 2;
constexpr const char* attributeData = R"("attribute")";

struct CompletionItem {
  std::string label;
  std::optional<int> kind;
  std::optional<std::string> detail;
  std::optional<protocol::RawJson> documentation;
  std::optional<std::string> sortText;
  std::optional<int> insertTextFormat;
  std::optional<protocol::TextEdit> textEdit;
  /// For a built-in, true. For an attribute, whose names are apart from those, `attributeData`.
  std::optional<protocol::RawJson> data;
  OCLSP_JSON(label, kind, detail, documentation, sortText, insertTextFormat, textEdit, data)
};

struct CompletionList {
  bool isIncomplete = false;
  std::vector<CompletionItem> items;
  OCLSP_JSON(isIncomplete, items)
};

struct CompletionContext {
  std::optional<std::string> triggerCharacter;
  OCLSP_JSON(triggerCharacter)
};

struct CompletionRequest {
  static constexpr std::string_view method = "textDocument/completion";
  struct Params {
    protocol::TextDocumentIdentifier textDocument;
    protocol::Position position;
    std::optional<CompletionContext> context;
    OCLSP_JSON(textDocument, position, context)
  };
  using Result = CompletionList;
};

struct ResolveRequest {
  static constexpr std::string_view method = "completionItem/resolve";
  using Params = CompletionItem;
  using Result = CompletionItem;
};

using CompletionReply = protocol::Reply<CompletionList>;

protocol::RawJson documentationOf(const Session& session, const builtins::Builtin& builtin) {
  return protocol::toJson(session.markup(documentationFormats, builtins::documentation(builtin)));
}

std::optional<int> completionKindFor(SuggestionKind kind, const KindSet& known) {
  using enum SuggestionKind;
  const SuggestionKind older = kind == Folder                           ? File
                               : kind == Struct                         ? Type
                               : kind == Enumerator || kind == Constant ? Variable
                                                                        : Word;
  return known.firstKnown({static_cast<int>(kind), static_cast<int>(older)});
}

/// `replaced` gives the span that an item's text replaces, or nothing to leave that to the editor.
template <typename Replaced>
CompletionList toProtocol(const Session& session, const Text& text, const assist::Suggestions& suggestions,
                          Replaced replaced) {
  CompletionList list{suggestions.incomplete};
  const KindSet kinds(session.clientCapability("textDocument.completion.completionItemKind.valueSet"));
  for (const assist::Suggestion& suggestion : suggestions.items) {
    CompletionItem item{.kind = completionKindFor(suggestion.kind, kinds),
                        .sortText = fmt::format("{:03}", list.items.size())};
    if (const std::optional<Span> span = replaced(suggestion)) {
      item.textEdit = {session.rangeOf(text, *span),
                       suggestion.insertion.empty() ? suggestion.label : suggestion.insertion};
    }
    if (suggestion.kind == SuggestionKind::Snippet) item.insertTextFormat = snippetFormat;
    if (!suggestion.detail.empty()) item.detail = printable(suggestion.detail);
    if (!suggestion.documentation.empty())
      item.documentation = protocol::toJson(printable(suggestion.documentation));
    if (suggestion.builtin != nullptr) {
      item.data = protocol::RawJson{suggestion.kind == SuggestionKind::Attribute ? attributeData : "true"};
      if (suggestions.items.size() <= shortList)
        item.documentation = documentationOf(session, *suggestion.builtin);
    }
    item.label = printable(suggestion.label);
    list.items.push_back(std::move(item));
  }
  return list;
}

CompletionList completeInclude(Session& session, const Cursor& cursor, const assist::Surroundings& around) {
  Project& project = session.project();
  const std::vector<ProgramPtr> programs = project.programsFor(cursor.path);
  if (programs.empty()) return {};
  const Unit& unit = programs.front()->unitFor(cursor.path);

  const size_t begin = cursor.offset - around.typed.size() + (around.typed.rfind('/') + 1);
  // A file's name replaces the rest of the path and its closing mark, which the editor may have added.
  const std::string_view code = cursor.text->view();
  const size_t close = code.find_first_of(std::string{around.closer, '\r', '\n'}, cursor.offset);
  const size_t end =
      close != std::string_view::npos && code[close] == around.closer ? close + 1 : cursor.offset;
  return toProtocol(session, *cursor.text, suggestIncludes(around, cursor.path, unit, project.roots()),
                    [&](const assist::Suggestion& suggestion) {
                      return Span{begin, suggestion.kind == SuggestionKind::File ? end : cursor.offset};
                    });
}

/// One request, while it waits for the device's environment and for the user's names.
struct PendingCompletion {
  Session& session;
  TextPtr text;
  CompletionReply reply;
  assist::Situation situation;
  int awaited = 1;

  void arrived() {
    if (--awaited > 0) return;
    const Span typed{situation.offset - situation.around.typed.size(), situation.offset};
    reply(toProtocol(session, *text, suggest(situation), [typed](const assist::Suggestion& suggestion) {
      return suggestion.insertion.empty() ? std::nullopt : std::optional(typed);
    }));
  }
};

void complete(Session& session, const CompletionRequest::Params& params, const CompletionReply& reply) {
  const auto cursor = session.cursorAt(params.textDocument.uri, params.position);
  const SourcePtr file = cursor ? session.project().load(cursor->path).file : nullptr;
  if (!file) return reply({});
  const size_t offset = cursor->offset;
  const bool inWrapper =
      offset > 0 && isIdentifierChar(cursor->text->view()[offset - 1]) && isSpace(file->code()[offset - 1]);
  assist::Surroundings around = assist::surroundingsAt(*file, offset);
  // The marks that open a member or a path are operators too.
  const bool byMark = params.context && params.context->triggerCharacter;
  const bool isOperator = byMark && (around.place == Place::Code || around.place == Place::Condition);
  if (around.place == Place::Nowhere || inWrapper || isOperator) return reply({});
  if (around.place == Place::IncludePath) return reply(completeInclude(session, *cursor, around));

  const bool analyses = needsAnalysis(around.place);
  const auto pending = std::make_shared<PendingCompletion>(PendingCompletion{
      session,
      cursor->text,
      reply,
      {.around = std::move(around),
       .code = file->codeText(),
       .offset = offset,
       .takesSnippets = session.clientSupports("textDocument.completion.completionItem.snippetSupport")}});
  reply.keep(analysisOf(session).environment(cursor->path, [pending](builtins::Environment environment) {
    pending->situation.environment = std::move(environment);
    pending->arrived();
  }));
  if (!analyses) return;
  ++pending->awaited;
  reply.keep(analysisOf(session).complete(cursor->path, offset, [pending](language::Completions completions) {
    pending->situation.analysis = std::move(completions);
    pending->arrived();
  }));
}

CompletionItem resolve(const Session& session, CompletionItem item) {
  if (!item.data) return item;
  const bool isAttribute = item.data->text == attributeData;
  const builtins::Builtin* builtin =
      isAttribute ? builtins::findAttribute(item.label) : builtins::find(item.label);
  if (builtin != nullptr) item.documentation = documentationOf(session, *builtin);
  return item;
}

void installCompletion(Session& session) {
  session.advertise("completionProvider",
                    R"({"resolveProvider":true,"triggerCharacters":[".",">","#","\"","<","/"]})");
  onSourceRequest<CompletionRequest>(session, [&session](const auto& params, const CompletionReply& reply) {
    complete(session, params, reply);
  });
  session.router().on<ResolveRequest>(
      [&session](const CompletionItem& item, auto reply) { reply(resolve(session, item)); });
}

const Registered<Feature> completionFeature({installCompletion});

}  // namespace
}  // namespace oclsp
