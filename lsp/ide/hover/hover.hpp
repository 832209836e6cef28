// A hover is joined from the parts that a list of providers give.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "lsp/analysis/analysis.hpp"
#include "lsp/ide/cursor.hpp"

namespace oclsp::ide {

struct HoverText {
  /// Empty if there is nothing to say.
  std::string markdown;
  /// What it is about, in the cursor's text.
  std::optional<Span> span;
};

/// Dropping `done` uncalled counts as having nothing to say. A provider must not wait for a build, because
/// the hover waits for every provider.
using HoverProvider = std::function<void(const Cursor& cursor, const Responder<HoverText>& done)>;

/// Asks all providers at once, and joins their parts in the order of the list.
void hover(std::span<const HoverProvider> providers, const Cursor& cursor, const Responder<HoverText>& done);

/// What one of the user's own names is.
void hoverOnSymbol(analysis::Analysis& analysis, const Cursor& cursor, const Responder<HoverText>& done);
/// The documentation of the language's own names.
void hoverOnBuiltin(analysis::Analysis& analysis, const Cursor& cursor, const Responder<HoverText>& done);
/// Which lanes a swizzle such as `.xyz` or `.hi` selects.
void hoverOnSwizzle(analysis::Analysis& analysis, const Cursor& cursor, const Responder<HoverText>& done);

}  // namespace oclsp::ide
