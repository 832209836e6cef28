// Says what one of the user's own names is.
#include "lsp/features/hover.hpp"
#include "lsp/features/session_analysis.hpp"
#include "lsp/language/symbol_card.hpp"

namespace oclsp {
namespace {

void installSymbolHover(Session& session) {
  addHoverSource(session, HoverRank::Symbol, [&session](const Cursor& cursor, const HoverDone& done) {
    done.keep(analysisOf(session).nameAt(cursor.path, cursor.offset, [done](const language::NameAt& name) {
      if (name.symbol == nullptr) return done({});
      done({cardFor(*name.survey, *name.symbol, name.expansion), name.span});
    }));
  });
}

const Registered<Feature> symbolHoverFeature({installSymbolHover});

}  // namespace
}  // namespace oclsp
