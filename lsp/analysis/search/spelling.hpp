// Follows a name that the compiler has no symbol for: a built-in, or one in skipped or broken code.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "lsp/analysis/search/search.hpp"
#include "lsp/preprocess/prepared_unit.hpp"

namespace oclsp::analysis {

/// A name together with the part of the program in which its spelling means one thing.
struct SpelledName {
  Location at;
  std::string name;
  /// For a local name: its declaration, in the code of the same file.
  std::optional<Span> local;
  bool isBuiltin = false;
};

/// Empty unless `offset` is at a name other than a keyword, a built-in type, a field or a swizzle.
std::optional<SpelledName> spelledNameAt(const SourceFile& file, size_t offset);

/// Where one file has it, but not where a local name hides it.
std::vector<Reference> referencesIn(const SourceFile& file, const SpelledName& name);

/// Finds the occurrences that were wrongly matched by spelling to an outer symbol, where skipped code
/// declares a field or a local name of its own.
class Mismatches {
 public:
  Mismatches(const FileSymbols& symbols, std::string name) : symbols_(symbols), name_(std::move(name)) {}

  bool has(const Occurrence& occurrence);

 private:
  const FileSymbols& symbols_;
  std::string name_;
  /// In the text of each source.
  std::map<SourceId, std::set<Span>> found_;
};

/// As `FileSymbols::useAt`, but null for a mismatch.
const SymbolUse* meantAt(const FileSymbols& symbols, const SourceId& source, size_t offset);

/// In any branch of the unit's files. A built-in has none, even if some branch defines a replacement for it.
std::vector<Location> definitionsIn(const PreparedUnit& prepared, const SpelledName& name);

}  // namespace oclsp::analysis
