// Says what one of the user's own names is.
#include <functional>
#include <memory>
#include <utility>

#include "lsp/features/hover.hpp"
#include "lsp/features/session_analysis.hpp"
#include "lsp/language/symbol_card.hpp"

namespace oclsp {
namespace {

HoverPart partAt(const language::Survey& survey, const Cursor& cursor) {
  const TextPtr text = survey.assembly().textOf(cursor.path);
  const language::Use* use = survey.useAt(cursor.path, cursor.offset);
  if (use == nullptr || !language::sameText(text, cursor.text)) return {};
  return {cardFor(survey, *use), use->span};
}

void install(Session& session) {
  addHoverSource(
      session, HoverRank::Symbol, [&session](const Cursor& cursor, std::function<void(HoverPart)> done) {
        // The callback holds its own ticket until it has run.
        const auto ticket = std::make_shared<Ticket>();
        *ticket =
            analysisOf(session).surveyAt(cursor.path, cursor.offset, [=](const language::SurveyPtr& survey) {
              const Ticket finished = std::move(*ticket);
              done(survey ? partAt(*survey, cursor) : HoverPart{});
            });
      });
}

const Registered<Feature> feature({install});

}  // namespace
}  // namespace oclsp
