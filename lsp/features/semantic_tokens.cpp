// Colours names by what they are, and dims the code that this device's compiler skips.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "lsp/builtins/catalog.hpp"
#include "lsp/features/session_analysis.hpp"
#include "lsp/features/source_requests.hpp"
#include "lsp/source/lexer.hpp"
#include "lsp/source/source_file.hpp"

namespace oclsp {
namespace {

constexpr const char* capability =
    R"({"full":true,"legend":{"tokenTypes":["function","variable","parameter","property","struct","enum",)"
    R"("enumMember","type","macro","label","comment"],)"
    R"("tokenModifiers":["declaration","readonly","defaultLibrary","kernel"]}})";

/// In the order of the legend. Inactive code goes as a comment, which every theme dims.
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
  SemanticTokens tokens;
  protocol::Position previous;
  size_t covered = 0;
  for (const Colour& colour : colours) {
    if (colour.span.begin < covered) continue;
    const auto [start, end] = session.rangeOf(text, colour.span);
    if (start.line != end.line || start == end) continue;
    for (const int64_t number : {start.line - previous.line,
                                 start.character - (start.line == previous.line ? previous.character : 0),
                                 end.character - start.character}) {
      tokens.data.push_back(number);
    }
    tokens.data.insert(tokens.data.end(), {static_cast<uint32_t>(colour.type), colour.modifiers});
    previous = start;
    covered = colour.span.end;
  }
  return tokens;
}

void installSemanticTokens(Session& session) {
  session.advertise("semanticTokensProvider", capability);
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
