// Which functions call a function, and which it calls. A macro with parameters counts as a function, since
// calls lead through it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lsp/analysis/analysis.hpp"
#include "lsp/ide/cursor.hpp"

namespace oclsp::ide {

struct Callable {
  std::string name;
  analysis::SymbolKind kind = analysis::SymbolKind::Function;
  /// Of the name in its definition, or else in its first declaration.
  Location location;
  Span extent;
};

/// A caller or a callee, with the calls that make it one.
struct RelatedCalls {
  Callable function;
  std::vector<Location> calls;
};

std::optional<Callable> callableAt(const analysis::FileSymbols& symbols, const Cursor& cursor);
/// The cursor is on the name of the function's definition.
std::vector<RelatedCalls> calleesAt(const analysis::FileSymbols& symbols, const Cursor& cursor);
void findCallers(analysis::Analysis& analysis, Project& project, const analysis::FileSymbols& symbols,
                 const Cursor& cursor, const Responder<std::vector<RelatedCalls>>& done);

}  // namespace oclsp::ide
