// Marks the other places in a file where the name at the cursor stands.
#include <optional>
#include <string_view>
#include <vector>

#include "lsp/features/session_analysis.hpp"
#include "lsp/features/source_requests.hpp"
#include "lsp/language/spelling.hpp"
#include "lsp/source/lexer.hpp"
#include "lsp/source/source_file.hpp"

namespace oclsp {
namespace {

enum class HighlightKind { Text = 1, Read, Write };

struct Highlight {
  protocol::Range range;
  HighlightKind kind = HighlightKind::Text;
  OCLSP_JSON(range, kind)
};

struct HighlightRequest {
  static constexpr std::string_view method = "textDocument/documentHighlight";
  using Params = protocol::TextDocumentPositionParams;
  using Result = std::vector<Highlight>;
};

/// `*p = 1` writes what `p` points to, and only reads `p`.
bool isWritten(std::string_view text, const language::Use& use) {
  const std::string_view before = text.substr(0, text.substr(0, use.span.begin).find_last_not_of(" \t") + 1);
  const std::string_view after = Lexer(text, use.span.end).next().spelling;
  if (after == "++" || after == "--") return true;
  if (before.ends_with("++") || before.ends_with("--")) return after != "[" && after != "->";
  const bool compares = after == "==" || after == "!=" || after == "<=" || after == ">=";
  return after.ends_with('=') && !compares &&
         (!before.ends_with('*') || use.role() != language::Role::Reference);
}

std::vector<Highlight> spelledHighlights(const Session& session, const SourceFile& file, size_t offset) {
  const std::optional<language::SpelledName> name = language::spelledNameAt(file, offset);
  if (!name) return {};
  std::vector<Highlight> highlights;
  for (const language::Reference& reference : referencesIn(file, *name)) {
    highlights.push_back({session.rangeOf(*file.text(), reference.location.span)});
  }
  return highlights;
}

std::vector<Highlight> highlightsAt(const Session& session, const language::Survey& survey,
                                    const Cursor& cursor) {
  const language::Use* origin = meantAt(survey, cursor.path, cursor.offset);
  if (origin == nullptr) {
    const SourceFile* file = survey.assembly().fileAt(cursor.path);
    return file != nullptr ? spelledHighlights(session, *file, cursor.offset) : std::vector<Highlight>();
  }
  std::vector<Highlight> highlights;
  language::Mismatches mismatches(survey, origin->symbol->name);
  for (const language::Use& use : survey.usesIn(cursor.path)) {
    if (!sameSymbol(*use.symbol, *origin->symbol) || mismatches.has(*use.occurrence)) continue;
    const HighlightKind kind = isWritten(cursor.text->view(), use)       ? HighlightKind::Write
                               : use.role() == language::Role::Reference ? HighlightKind::Read
                                                                         : HighlightKind::Text;
    highlights.push_back({session.rangeOf(*cursor.text, use.span), kind});
  }
  return highlights;
}

void installHighlights(Session& session) {
  session.advertise("documentHighlightProvider");
  onSourceRequest<HighlightRequest>(session, [&session](const auto& params, const auto& reply) {
    const auto cursor = session.cursorAt(params);
    if (!cursor) return reply({});
    withSurvey(session, {cursor->path, cursor->text}, reply,
               [&session, cursor, reply](const language::SurveyPtr& survey) {
                 survey ? reply(highlightsAt(session, *survey, *cursor)) : reply({});
               });
  });
}

const Registered<Feature> highlightsFeature({installHighlights});

}  // namespace
}  // namespace oclsp
