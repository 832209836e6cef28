// Colours names by what they are, and dims the code that this device's compiler skips.
#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lsp/builtins/catalog.hpp"
#include "lsp/features/session_analysis.hpp"
#include "lsp/features/source_requests.hpp"
#include "lsp/source/lexer.hpp"
#include "lsp/source/source_file.hpp"

namespace oclsp {
namespace {

constexpr auto typeNames =
    std::to_array<std::string_view>({"function", "variable", "parameter", "property", "struct", "enum",
                                     "enumMember", "type", "macro", "label", "comment"});
constexpr auto modifierNames =
    std::to_array<std::string_view>({"declaration", "readonly", "defaultLibrary", "kernel"});

/// In the order of their names. Inactive code goes as a comment, which every theme dims.
enum class Type : uint32_t {
  Function,
  Variable,
  Parameter,
  Property,
  Struct,
  Enum,
  EnumMember,
  Type,
  Macro,
  Label,
  Comment
};
enum Modifier : uint32_t { Declaration = 1, ReadOnly = 2, DefaultLibrary = 4, Kernel = 8 };

/// The types and modifiers that the client lists, or all if it has no list.
struct Legend {
  std::vector<std::string> tokenTypes;
  std::vector<std::string> tokenModifiers;
  OCLSP_JSON(tokenTypes, tokenModifiers)
};

Legend legendFor(const Session& session) {
  const auto knows = [&session](const std::string& list, std::string_view name) {
    const std::string path = "textDocument.semanticTokens." + list;
    return !session.clientCapability(path).isArray() || session.clientLists(path, name);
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

std::optional<uint32_t> numberOf(Type type, const Legend& legend) {
  const bool isValue = type == Type::Parameter || type == Type::Property || type == Type::EnumMember;
  const Type wider = isValue                                      ? Type::Variable
                     : type == Type::Struct || type == Type::Enum ? Type::Type
                                                                  : type;
  for (const Type choice : {type, wider}) {
    const auto found = std::ranges::find(legend.tokenTypes, typeNames.at(static_cast<size_t>(choice)));
    if (found != legend.tokenTypes.end()) return static_cast<uint32_t>(found - legend.tokenTypes.begin());
  }
  return std::nullopt;
}

uint32_t bitsOf(uint32_t modifiers, const Legend& legend) {
  uint32_t bits = 0;
  for (size_t bit = 0; bit < legend.tokenModifiers.size(); ++bit) {
    const auto own = std::ranges::find(modifierNames, legend.tokenModifiers[bit]) - modifierNames.begin();
    bits |= ((modifiers >> static_cast<size_t>(own)) & 1U) << bit;
  }
  return bits;
}

struct SemanticTokens {
  std::vector<uint32_t> data;
  OCLSP_JSON(data)
};

struct SemanticTokensRequest {
  static constexpr std::string_view method = "textDocument/semanticTokens/full";
  using Params = protocol::TextDocumentParams;
  using Result = SemanticTokens;
};

struct SemanticTokensRefreshRequest {
  static constexpr std::string_view method = "workspace/semanticTokens/refresh";
  using Params = protocol::Nothing;
  using Result = protocol::Nothing;
};

struct Colour {
  Span span;
  Type type = Type::Variable;
  uint32_t modifiers = 0;
};

Type typeOf(language::SymbolKind kind) {
  using enum language::SymbolKind;
  switch (kind) {
    case Function:
    case language::SymbolKind::Kernel:
      return Type::Function;
    case Parameter:
      return Type::Parameter;
    case Field:
      return Type::Property;
    case Struct:
    case Union:
      return Type::Struct;
    case Enum:
      return Type::Enum;
    case Enumerator:
      return Type::EnumMember;
    case Typedef:
      return Type::Type;
    case Macro:
      return Type::Macro;
    case Label:
      return Type::Label;
    default:
      return Type::Variable;
  }
}

std::optional<Type> typeOf(const builtins::Builtin& builtin) {
  using builtins::Kind;
  if (builtin.kind == Kind::Qualifier || builtin.kind == Kind::Keyword) return std::nullopt;
  return builtin.kind == Kind::Function ? Type::Function
         : builtin.kind == Kind::Type   ? Type::Type
                                        : Type::Macro;
}

void addInactive(std::vector<Colour>& colours, const Text& text, Span inactive) {
  const size_t last = text.positionOf(inactive.end, ColumnUnit::Byte).line;
  for (size_t line = text.positionOf(inactive.begin, ColumnUnit::Byte).line; line <= last; ++line) {
    const Span span = text.lineSpan(line);
    if (span.size() > 0 && span.begin >= inactive.begin) colours.push_back({span, Type::Comment});
  }
}

void addBuiltins(std::vector<Colour>& colours, const SourceFile& file) {
  Lexer lexer(file.code());
  Token previous;
  for (Token token = lexer.next(); token.kind != TokenKind::End; previous = token, token = lexer.next()) {
    if (token.kind != TokenKind::Identifier || previous.is(".") || previous.is("->")) continue;
    const builtins::Builtin* builtin = builtins::find(token.spelling);
    const std::optional<Type> type = builtin != nullptr ? typeOf(*builtin) : std::nullopt;
    if (!type || (type == Type::Function && !Lexer(lexer).next().is("("))) continue;
    colours.push_back({file.locate(token.span).span, *type, DefaultLibrary});
  }
}

/// Of those that begin together, the earlier kind wins.
std::vector<Colour> coloursIn(const language::Survey& survey, const Source& source) {
  std::vector<Colour> colours;
  for (const Span inactive : survey.inactiveIn(source.path)) addInactive(colours, *source.text, inactive);
  for (const language::Use& use : survey.usesIn(source.path)) {
    if (use.occurrence->pasted) continue;
    uint32_t modifiers = 0;
    if (use.role() != language::Role::Reference) modifiers |= Declaration;
    if (use.symbol->readOnly) modifiers |= ReadOnly;
    if (use.symbol->kind == language::SymbolKind::Kernel) modifiers |= Kernel;
    colours.push_back({use.span, typeOf(use.symbol->kind), modifiers});
  }
  if (const SourceFile* file = survey.assembly().fileAt(source.path)) addBuiltins(colours, *file);
  std::ranges::stable_sort(colours, {}, [](const Colour& colour) { return colour.span.begin; });
  return colours;
}

SemanticTokens encode(const Session& session, const Text& text, const std::vector<Colour>& colours) {
  const Legend legend = legendFor(session);
  SemanticTokens tokens;
  protocol::Position previous;
  size_t covered = 0;
  for (const Colour& colour : colours) {
    if (colour.span.begin < covered) continue;
    covered = colour.span.end;
    const std::optional<uint32_t> type = numberOf(colour.type, legend);
    const auto [start, end] = session.rangeOf(text, colour.span);
    if (!type || start.line != end.line || start == end) continue;
    for (const int64_t number : {start.line - previous.line,
                                 start.character - (start.line == previous.line ? previous.character : 0),
                                 end.character - start.character}) {
      tokens.data.push_back(number);
    }
    tokens.data.insert(tokens.data.end(), {*type, bitsOf(colour.modifiers, legend)});
    previous = start;
  }
  return tokens;
}

void installSemanticTokens(Session& session) {
  session.advertise("semanticTokensProvider",
                    R"({"full":true,"legend":)" + protocol::toJson(legendFor(session)).text + "}");
  onSourceRequest<SemanticTokensRequest>(session, [&session](const auto& params, const auto& reply) {
    const auto source = session.sourceOf(params.textDocument.uri);
    if (!source) return reply({});
    withSurvey(session, *source, reply, [&session, source, reply](const language::SurveyPtr& survey) {
      survey ? reply(encode(session, *source->text, coloursIn(*survey, *source))) : reply({});
    });
  });
  if (session.clientSupports("workspace.semanticTokens.refreshSupport")) {
    onAnalysisOutdated(session, [&session] { session.router().request<SemanticTokensRefreshRequest>({}); });
  }
}

const Registered<Feature> semanticTokensFeature({installSemanticTokens});

}  // namespace
}  // namespace oclsp
