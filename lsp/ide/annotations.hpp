// What an editor paints over the code: the colours of names, and the names of parameters.
#pragma once

#include <string>
#include <vector>

#include "lsp/analysis/file_symbols.hpp"

namespace oclsp::ide {

struct Colouring {
  Span span;
  /// A built-in type counts as a typedef, and a built-in constant as a macro.
  analysis::SymbolKind kind = analysis::SymbolKind::Variable;
  bool isDeclaration = false;
  bool isReadOnly = false;
  bool isBuiltin = false;
  /// It is not a name, but a line that this device's compiler skips.
  bool isInactive = false;
};

/// In order, and none overlaps another.
std::vector<Colouring> coloursIn(const analysis::FileSymbols& symbols, const SourceId& source);

struct ParameterHint {
  /// Where the argument begins.
  size_t offset = 0;
  std::string name;
};

/// For the arguments that begin in `shown`, in order. Calls are found by their brackets, so code with errors
/// has hints too.
std::vector<ParameterHint> hintsIn(const analysis::FileSymbols& symbols, const SourceId& source, Span shown);

}  // namespace oclsp::ide
