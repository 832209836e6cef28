// Finds declared names from tokens alone, for code that no compiler has read: skipped, broken or not yet
// open.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "lsp/language/completion.hpp"
#include "lsp/source/source_file.hpp"

namespace oclsp::language {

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

/// Those in `span`, which must begin at file scope, in order. Directives are passed over, and macros are
/// taken for the words that they are.
std::vector<Declarator> declaratorsIn(std::string_view code, Span span);

/// Those outside the file's functions.
std::vector<Declarator> declaratorsBetweenFunctions(const SourceFile& file);

/// The local names that are visible at an offset of the file's code, innermost first.
std::vector<Declarator> localsAt(const SourceFile& file, size_t offset);

}  // namespace oclsp::language
