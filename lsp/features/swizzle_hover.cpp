// Says which lanes a swizzle such as `.xyz` or `.hi` selects.
#include <functional>
#include <utility>

#include "lsp/assist/completion.hpp"
#include "lsp/assist/swizzle.hpp"
#include "lsp/features/hover.hpp"
#include "lsp/features/session_analysis.hpp"
#include "lsp/project/project.hpp"
#include "lsp/source/token_near.hpp"

namespace oclsp {
namespace {

void hoverOnSwizzle(Session& session, const Cursor& cursor, const HoverDone& done) {
  const SourcePtr file = session.project().load(cursor.path).file;
  const auto token = file ? tokenNear(*file, cursor.offset) : std::nullopt;
  if (!token || !assist::looksLikeSwizzle(token->spelling)) return;
  assist::Situation situation{.around = assist::surroundingsAt(*file, token->span.begin),
                              .code = file->codeText(),
                              .offset = token->span.begin};
  if (situation.around.place != assist::Place::Member) return;
  // libclang has no cursor for a swizzle, but completion finds out the type before the dot.
  done.keep(analysisOf(session).complete(
      cursor.path, token->span.begin,
      [situation, span = token->span, done](language::Completions completions) mutable {
        situation.analysis = std::move(completions);
        const auto vector = assist::vectorBeforeDot(situation);
        done({vector ? assist::describeSwizzle(situation.code->slice(span), *vector) : "", span});
      }));
}

void installSwizzleHover(Session& session) {
  addHoverSource(session, HoverRank::Builtin, std::bind_front(hoverOnSwizzle, std::ref(session)));
}

const Registered<Feature> swizzleHoverFeature({installSwizzleHover});

}  // namespace
}  // namespace oclsp
