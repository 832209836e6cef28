// Shows the name of each parameter before its argument.
#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/features/session_analysis.hpp"
#include "lsp/features/source_requests.hpp"
#include "lsp/source/lexer.hpp"
#include "lsp/source/source_file.hpp"

namespace oclsp {
namespace {

/// Calls that are nested deeper get no hints.
constexpr size_t deepestCall = 256;

struct InlayHint {
  protocol::Position position;
  std::string label;
  /// 2 stands for a parameter.
  int kind = 2;
  bool paddingRight = true;
  OCLSP_JSON(position, label, kind, paddingRight)
};

struct InlayHintRequest {
  static constexpr std::string_view method = "textDocument/inlayHint";
  using Params = protocol::TextDocumentRangeParams;
  using Result = std::vector<InlayHint>;
};

struct InlayHintRefreshRequest {
  static constexpr std::string_view method = "workspace/inlayHint/refresh";
  using Params = protocol::Nothing;
  using Result = protocol::Nothing;
};

struct Call {
  /// The token before the bracket.
  Token callee;
  std::vector<Span> arguments;
  bool expectsArgument = true;
};

/// Found by their brackets, so that code with errors has them too. None reaches across a directive.
std::vector<Call> callsIn(std::string_view code) {
  std::vector<Call> calls;
  std::vector<Call> open;
  Lexer lexer(code);
  Token previous;
  bool inDirective = false;
  for (Token token = lexer.next(); token.kind != TokenKind::End; previous = token, token = lexer.next()) {
    if (token.startsLine && (inDirective || token.is("#"))) open.clear();
    if (token.startsLine) inDirective = token.is("#");
    const bool closes = token.is(")") || token.is("]") || token.is("}");
    if (!open.empty()) {
      Call& call = open.back();
      if (closes && call.callee.kind == TokenKind::Identifier) calls.push_back(call);
      if (!closes && call.expectsArgument) call.arguments.push_back(token.span);
      call.expectsArgument = token.is(",");
      if (!call.expectsArgument && !call.arguments.empty()) call.arguments.back().end = token.span.end;
      if (closes) open.pop_back();
    }
    if (token.is(";") || open.size() > deepestCall) open.clear();
    if (token.is("(") || token.is("[") || token.is("{")) open.push_back({token.is("(") ? previous : Token{}});
  }
  return calls;
}

std::string lastWordOf(std::string_view text) {
  const auto begin = std::find_if_not(text.rbegin(), text.rend(), isIdentifierChar).base();
  return {begin, text.end()};
}

/// Those on which all overloads agree. One letter, or the name of an only parameter, would say nothing.
std::vector<std::string> builtinParameters(std::string_view name, size_t count) {
  const builtins::Builtin* builtin = builtins::find(name);
  std::vector<std::string> names;
  if (builtin == nullptr || count < 2) return names;
  for (const builtins::Signature& signature : builtin->signatures) {
    if (signature.parameters.size() != count) continue;
    for (size_t index = 0; index < count; ++index) {
      const std::string word = lastWordOf(signature.parameters[index]);
      if (names.size() == index) names.push_back(word);
      if (names[index] != word || word.size() == 1) names[index].clear();
    }
  }
  return names;
}

/// Empty unless the call has as many arguments as there are parameters: a macro may stand for several.
std::vector<std::string> parametersOf(const Call& call, const language::Use* use) {
  if (use == nullptr) return builtinParameters(call.callee.spelling, call.arguments.size());
  const language::Symbol& symbol = *use->symbol;
  const bool fits = use->role() == language::Role::Reference && symbol.kind != language::SymbolKind::Macro &&
                    symbol.parameterNames.size() == call.arguments.size();
  return fits ? symbol.parameterNames : std::vector<std::string>();
}

std::vector<InlayHint> hintsIn(const Session& session, const language::Survey& survey,
                               const std::string& path, protocol::Range range) {
  const SourceFile* file = survey.assembly().fileAt(path);
  if (file == nullptr) return {};
  const Span shown = session.spanOf(*file->text(), range);
  const std::vector<Span> inactive = survey.inactiveIn(path);
  std::vector<InlayHint> hints;
  for (const Call& call : callsIn(file->code())) {
    if (call.arguments.empty()) continue;
    const Span whole = file->locate({call.callee.span.begin, call.arguments.back().end}).span;
    if (whole.end < shown.begin || whole.begin > shown.end) continue;
    if (language::isInactive(inactive, {whole.begin, whole.begin + 1})) continue;
    const std::vector<std::string> names = parametersOf(call, survey.useAt(path, whole.begin));
    for (size_t index = 0; index < names.size(); ++index) {
      const Span argument = call.arguments[index];
      const size_t offset = file->locate(argument).span.begin;
      if (names[index].empty() || lastWordOf(file->code(argument)) == names[index] ||
          !shown.covers({offset, offset}))
        continue;
      hints.push_back({session.positionOf(*file->text(), offset), names[index] + ":"});
    }
  }
  std::ranges::sort(hints, {}, &InlayHint::position);
  return hints;
}

void installInlayHints(Session& session) {
  session.advertise("inlayHintProvider");
  onSourceRequest<InlayHintRequest>(session, [&session](const auto& params, const auto& reply) {
    const auto source = session.sourceOf(params.textDocument.uri);
    if (!source) return reply({});
    withSurvey(session, *source, reply, [&session, source, params, reply](const language::SurveyPtr& survey) {
      survey ? reply(hintsIn(session, *survey, source->path, params.range)) : reply({});
    });
  });
  if (session.clientSupports("workspace.inlayHint.refreshSupport")) {
    onAnalysisOutdated(session, [&session] { session.router().request<InlayHintRefreshRequest>({}); });
  }
}

const Registered<Feature> inlayHintsFeature({installInlayHints});

}  // namespace
}  // namespace oclsp
