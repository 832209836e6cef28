// Long lists leave out the built-ins' documentation, which the editor asks for item by item.
#include "lsp/ide/completion/completion.hpp"

#include <array>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/server/handlers/handlers.hpp"
#include "lsp/server/handlers/value_sets.hpp"

namespace oclsp {
namespace {

using ide::SuggestionKind;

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

struct CompletionTrigger {
  std::optional<std::string> triggerCharacter;
  OCLSP_JSON(triggerCharacter)
};

struct CompletionRequest {
  static constexpr std::string_view method = "textDocument/completion";
  struct Params {
    protocol::TextDocumentIdentifier textDocument;
    protocol::Position position;
    std::optional<CompletionTrigger> context;
    OCLSP_JSON(textDocument, position, context)
  };
  using Result = CompletionList;
};

using ResolveRequest = protocol::Request<"completionItem/resolve", CompletionItem, CompletionItem>;

protocol::RawJson documentationOf(const Client& client, const builtins::Builtin& builtin) {
  return protocol::toJson(client.markup(documentationFormats, builtins::documentation(builtin)));
}

std::optional<int> completionKindFor(SuggestionKind kind, const KindSet& known) {
  // LSP's numbers, in the order of SuggestionKind.
  constexpr std::array numbers{1, 3, 5, 6, 7, 9, 10, 13, 14, 15, 17, 19, 20, 21, 22};
  using enum SuggestionKind;
  static_assert(numbers.size() == static_cast<size_t>(Struct) + 1);
  const SuggestionKind older = kind == Folder                           ? File
                               : kind == Struct                         ? Type
                               : kind == Enumerator || kind == Constant ? Variable
                                                                        : Word;
  return known.firstKnown({numbers.at(static_cast<size_t>(kind)), numbers.at(static_cast<size_t>(older))});
}

CompletionList completionListOf(const Client& client, const Text& text, const ide::Suggestions& suggestions) {
  CompletionList list{suggestions.incomplete};
  const KindSet kinds(client.capability("textDocument.completion.completionItemKind.valueSet"));
  for (const ide::Suggestion& suggestion : suggestions.items) {
    CompletionItem item{.kind = completionKindFor(suggestion.kind, kinds),
                        .sortText = fmt::format("{:03}", list.items.size())};
    if (suggestion.replaced) {
      item.textEdit = {client.rangeOf(text, *suggestion.replaced),
                       suggestion.insertion.empty() ? suggestion.label : suggestion.insertion};
    }
    if (suggestion.kind == SuggestionKind::Snippet) item.insertTextFormat = snippetFormat;
    if (!suggestion.detail.empty()) item.detail = printable(suggestion.detail);
    if (!suggestion.documentation.empty())
      item.documentation = protocol::toJson(printable(suggestion.documentation));
    if (suggestion.builtin != nullptr) {
      item.data = protocol::RawJson{suggestion.kind == SuggestionKind::Attribute ? attributeData : "true"};
      if (suggestions.items.size() <= shortList)
        item.documentation = documentationOf(client, *suggestion.builtin);
    }
    item.label = printable(suggestion.label);
    list.items.push_back(std::move(item));
  }
  return list;
}

}  // namespace

void serveCompletion(Client& client, SourceRequests& requests, analysis::Analysis& analysis,
                     Project& project) {
  client.advertise("completionProvider",
                   R"({"resolveProvider":true,"triggerCharacters":[".",">","#","\"","<","/"]})");
  requests.onCursor<CompletionRequest>([&](const ide::Cursor& cursor, const auto& params, const auto& reply) {
    const ide::CompletionOptions options{
        .takesSnippets = client.supports("textDocument.completion.completionItem.snippetSupport"),
        .afterTriggerMark = params.context && params.context->triggerCharacter};
    const auto convert = [&client, text = cursor.file->text()](const ide::Suggestions& suggestions) {
      return completionListOf(client, *text, suggestions);
    };
    ide::complete(analysis, project, cursor, options, responder<ide::Suggestions>(reply, convert));
  });
  client.router().on<ResolveRequest>([&client](CompletionItem item, const auto& reply) {
    if (item.data) {
      const auto find = item.data->text == attributeData ? builtins::findAttribute : builtins::find;
      if (const builtins::Builtin* builtin = find(item.label))
        item.documentation = documentationOf(client, *builtin);
    }
    reply(item);
  });
}

}  // namespace oclsp
