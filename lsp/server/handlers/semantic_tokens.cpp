// Colours names by what they are, and dims the code that this device's compiler skips.
#include <algorithm>
#include <array>

#include "lsp/ide/annotations.hpp"
#include "lsp/server/handlers/handlers.hpp"

namespace oclsp {
namespace {

constexpr auto typeNames =
    std::to_array<std::string_view>({"function", "variable", "parameter", "property", "struct", "enum",
                                     "enumMember", "type", "macro", "label", "comment"});
constexpr auto modifierNames =
    std::to_array<std::string_view>({"declaration", "readonly", "defaultLibrary", "kernel"});

/// The types and modifiers that the client lists, or all if it has no list.
struct Legend {
  std::vector<std::string> tokenTypes;
  std::vector<std::string> tokenModifiers;
  OCLSP_JSON(tokenTypes, tokenModifiers)
};

Legend legendFor(const Client& client) {
  const auto knows = [&client](const std::string& list, std::string_view name) {
    const std::string path = "textDocument.semanticTokens." + list;
    return !client.capability(path).isArray() || client.lists(path, name);
  };
  Legend legend;
  for (const std::string_view name : typeNames) {
    if (knows("tokenTypes", name)) legend.tokenTypes.emplace_back(name);
  }
  for (const std::string_view name : modifierNames) {
    // No client can list the one that is oclsp's own, so it comes with `declaration`.
    if (knows("tokenModifiers", name) || (name == "kernel" && knows("tokenModifiers", "declaration")))
      legend.tokenModifiers.emplace_back(name);
  }
  return legend;
}

struct SemanticTokens {
  std::vector<int64_t> data;
  OCLSP_JSON(data)
};

using SemanticTokensRequest =
    protocol::Request<"textDocument/semanticTokens/full", protocol::TextDocumentParams, SemanticTokens>;
using SemanticTokensRefreshRequest =
    protocol::Request<"workspace/semanticTokens/refresh", protocol::Nothing, protocol::Nothing>;

/// The type for a colour, and a wider one for a client that lacks the first. Inactive code goes as a comment,
/// which every theme dims.
std::array<std::string_view, 2> typesOf(const ide::Colouring& colour) {
  using enum analysis::SymbolKind;
  const analysis::SymbolKind kind = colour.kind;
  if (colour.isInactive) return {"comment"};
  if (kind == Function || kind == Kernel) return {"function"};
  if (kind == Macro || kind == Label) return {kind == Macro ? "macro" : "label"};
  if (isTag(kind)) return {kind == Enum ? "enum" : "struct", "type"};
  if (kind == Typedef) return {"type"};
  return {kind == Parameter    ? "parameter"
          : kind == Field      ? "property"
          : kind == Enumerator ? "enumMember"
                               : "",
          "variable"};
}

uint32_t modifiersOf(const ide::Colouring& colour, const Legend& legend) {
  const std::array has{colour.isDeclaration, colour.isReadOnly, colour.isBuiltin,
                       colour.kind == analysis::SymbolKind::Kernel};
  uint32_t bits = 0;
  for (size_t bit = 0; bit < legend.tokenModifiers.size(); ++bit) {
    if (has.at(std::ranges::find(modifierNames, legend.tokenModifiers[bit]) - modifierNames.begin()))
      bits |= 1U << bit;
  }
  return bits;
}

SemanticTokens semanticTokensOf(const Client& client, const SourcePtr& file,
                                const analysis::FileSymbols& symbols) {
  const Legend legend = legendFor(client);
  SemanticTokens tokens;
  protocol::Position previous;
  for (const ide::Colouring& colour : ide::coloursIn(symbols, file->id())) {
    const auto choices = typesOf(colour);
    auto type = std::ranges::find(legend.tokenTypes, choices[0]);
    if (type == legend.tokenTypes.end()) type = std::ranges::find(legend.tokenTypes, choices[1]);
    const auto [start, end] = client.rangeOf(*file->text(), colour.span);
    if (type == legend.tokenTypes.end() || start.line != end.line || start == end) continue;
    tokens.data.insert(
        tokens.data.end(),
        {start.line - previous.line, start.character - (start.line == previous.line ? previous.character : 0),
         end.character - start.character, type - legend.tokenTypes.begin(), modifiersOf(colour, legend)});
    previous = start;
  }
  return tokens;
}

}  // namespace

void serveSemanticTokens(Client& client, SourceRequests& requests) {
  client.advertise("semanticTokensProvider",
                   R"({"full":true,"legend":)" + protocol::toJson(legendFor(client)).text + "}");
  requests.onFile<SemanticTokensRequest>([&](const SourcePtr& file, const auto&, const auto& reply) {
    requests.answerFromSymbols(file, reply, std::bind_front(semanticTokensOf, std::cref(client), file));
  });
}

void refreshSemanticTokens(const Client& client) {
  if (client.supports("workspace.semanticTokens.refreshSupport"))
    client.router().request<SemanticTokensRefreshRequest>({});
}

}  // namespace oclsp
