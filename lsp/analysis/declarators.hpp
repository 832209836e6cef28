// Finds declared names from tokens alone, for code that no compiler has read: skipped, broken or not yet
// open.
#pragma once

#include <optional>
#include <vector>

#include "lsp/analysis/symbol.hpp"
#include "lsp/preprocess/source_file.hpp"

namespace oclsp::analysis {

/// Spans are in the code that was read.
struct Declarator {
  Span name;
  /// A variable, field, typedef, tag or enumerator. Parameters count as variables.
  SymbolKind kind = SymbolKind::Variable;
  /// Where a local name is visible, or the braces around a field. Empty at file scope.
  std::optional<Span> scope;
  /// The braces of the struct or union that a tag or typedef names, if they stand in its declaration.
  std::optional<Span> members;
};

/// Those in a span of the file's code, in order. It must begin at file scope, or be the body of a macro.
/// Directives are skipped, and macros are not expanded.
std::vector<Declarator> declaratorsIn(const SourceFile& file, Span span);

/// Those outside the file's functions.
std::vector<Declarator> declaratorsBetweenFunctions(const SourceFile& file);

/// The local names that are visible at an offset of the file's code, innermost first.
std::vector<Declarator> localsAt(const SourceFile& file, size_t offset);

}  // namespace oclsp::analysis
