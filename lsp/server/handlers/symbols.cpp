// The outline of a file, and the search for a name in the whole workspace.
#include <variant>

#include "base/strings.hpp"
#include "lsp/ide/navigation/symbol_lists.hpp"
#include "lsp/server/handlers/handlers.hpp"
#include "lsp/server/handlers/value_sets.hpp"

namespace oclsp {
namespace {

struct DocumentSymbol {
  std::string name;
  std::string detail;
  int kind = 0;
  protocol::Range range;
  protocol::Range selectionRange;
  std::vector<DocumentSymbol> children;
  OCLSP_JSON(name, detail, kind, range, selectionRange, children)
};

struct SymbolInformation {
  std::string name;
  int kind = 0;
  protocol::Location location;
  OCLSP_JSON(name, kind, location)
};

using DocumentSymbolRequest =
    protocol::Request<"textDocument/documentSymbol", protocol::TextDocumentParams,
                      std::variant<std::vector<DocumentSymbol>, std::vector<SymbolInformation>>>;

struct WorkspaceSymbolRequest {
  static constexpr std::string_view method = "workspace/symbol";
  struct Params {
    std::string query;
    OCLSP_JSON(query)
  };
  using Result = std::vector<SymbolInformation>;
};

int kindFor(analysis::SymbolKind own, const KindSet& known) {
  using enum analysis::SymbolKind;
  const analysis::SymbolKind similar = own == Enumerator                              ? Macro
                                       : own == Kernel                                ? Function
                                       : own == Struct || own == Union || own == Enum ? Typedef
                                                                                      : Variable;
  // A client that lists its kinds also promises to bear with any other.
  return known.firstKnown({lspSymbolKind(own), lspSymbolKind(similar), lspSymbolKind(Variable)})
      .value_or(lspSymbolKind(own));
}

std::vector<DocumentSymbol> documentSymbolsOf(const Client& client, const KindSet& kinds, const Text& text,
                                              const std::vector<ide::SymbolTree>& trees) {
  return collect(trees, [&](const ide::SymbolTree& tree) -> DocumentSymbol {
    const analysis::Declaration& own = tree.declaration;
    return {printable(own.name),
            printable(own.detail),
            kindFor(own.kind, kinds),
            client.rangeOf(text, own.extent),
            client.rangeOf(text, own.span),
            documentSymbolsOf(client, kinds, text, tree.members)};
  });
}

/// Without libclang, the outline comes from the tokens.
DocumentSymbolRequest::Result outlineFor(const Client& client, const SourceFile& file,
                                         const analysis::FileSymbols* symbols) {
  const std::vector<analysis::Declaration> declarations =
      symbols != nullptr ? declarationsIn(*symbols, file.id()) : analysis::declarationsIn(file);
  const KindSet kinds(client.capability("textDocument.documentSymbol.symbolKind.valueSet"));
  if (client.supports("textDocument.documentSymbol.hierarchicalDocumentSymbolSupport"))
    return documentSymbolsOf(client, kinds, *file.text(), ide::nested(declarations));
  return collect(declarations, [&](const analysis::Declaration& each) {
    return SymbolInformation{printable(each.name), kindFor(each.kind, kinds),
                             client.locationOf({file.id(), file.text(), each.span})};
  });
}

std::vector<SymbolInformation> matchesFor(const Client& client,
                                          const ide::WorkspaceSymbols::SymbolMatches& matches) {
  const KindSet kinds(client.capability("workspace.symbol.symbolKind.valueSet"));
  const auto positionOf = [](LineColumn at) {
    return protocol::Position{static_cast<int64_t>(at.line), static_cast<int64_t>(at.column)};
  };
  return collect(matches, [&](const auto& match) -> SymbolInformation {
    const auto& [source, symbol] = match;
    const protocol::Range range{positionOf(symbol.begin), positionOf(symbol.end)};
    return {printable(symbol.name), kindFor(symbol.kind, kinds), {client.uriOf(source), range}};
  });
}

}  // namespace

void serveSymbols(Client& client, SourceRequests& requests, ide::WorkspaceSymbols& workspace) {
  client.advertise("documentSymbolProvider");
  client.advertise("workspaceSymbolProvider");
  requests.onFile<DocumentSymbolRequest>([&](const SourcePtr& file, const auto&, const auto& reply) {
    requests.withSymbols(file, reply, [&client, file, reply](const analysis::FileSymbols* symbols) {
      reply(outlineFor(client, *file, symbols));
    });
  });
  client.router().on<WorkspaceSymbolRequest>([&](const auto& params, const auto& reply) {
    reply.keep(workspace.find(params.query,
                              [&client, reply](const auto& matches) { reply(matchesFor(client, matches)); }));
  });
}

}  // namespace oclsp
