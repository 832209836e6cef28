// The names that a file declares, for outlines and for searching a workspace.
#pragma once

#include <string>
#include <vector>

#include "lsp/analysis/file_symbols.hpp"
#include "lsp/preprocess/source_file.hpp"

namespace oclsp::analysis {

/// Spans are in the text that the user sees.
struct Declaration {
  std::string name;
  SymbolKind kind = SymbolKind::Variable;
  /// May be empty.
  std::string detail;
  Span span;
  Span extent;

  bool mayHaveMembers() const;
};

/// Those outside functions that the compiler sees. Each comes before the ones inside it.
std::vector<Declaration> declarationsIn(const FileSymbols& symbols, const SourceId& source);

/// From the tokens alone, which is quick enough for thousands of files and needs no libclang. It covers all
/// branches of conditionals, and leaves out fields and prototypes.
std::vector<Declaration> declarationsIn(const SourceFile& file);

}  // namespace oclsp::analysis
