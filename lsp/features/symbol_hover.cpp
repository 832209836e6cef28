// Says what one of the user's own names is.
#include <functional>
#include <memory>
#include <utility>

#include "lsp/features/hover.hpp"
#include "lsp/features/session_analysis.hpp"
#include "lsp/language/symbol_card.hpp"

namespace oclsp {
namespace {

void installSymbolHover(Session& session) {
  addHoverSource(
      session, HoverRank::Symbol, [&session](const Cursor& cursor, std::function<void(HoverPart)> done) {
        // The callback holds its own ticket until it has run.
        const auto ticket = std::make_shared<Ticket>();
        *ticket = analysisOf(session).nameAt(cursor.path, cursor.offset, [=](const language::NameAt& name) {
          const Ticket finished = std::move(*ticket);
          if (name.symbol == nullptr) return done({});
          done({cardFor(*name.survey, *name.symbol, name.expansion), name.span});
        });
      });
}

const Registered<Feature> symbolHoverFeature({installSymbolHover});

}  // namespace
}  // namespace oclsp
