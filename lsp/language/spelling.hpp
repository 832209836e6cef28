// Follows a name that the compiler has no symbol for: a built-in, or one in skipped or broken code.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "lsp/language/search.hpp"
#include "lsp/source/assembly.hpp"

namespace oclsp::language {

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

/// Tells where the survey has matched a name to an outer symbol by its spelling, although skipped code
/// declares a field or a local name of its own there.
class Mismatches {
 public:
  Mismatches(const Survey& survey, std::string name) : survey_(survey), name_(std::move(name)) {}

  bool has(const Occurrence& occurrence);

 private:
  const Survey& survey_;
  std::string name_;
  /// By path, in its text.
  std::map<std::string, std::set<Span>> found_;
};

/// As `Survey::useAt`, but null for a mismatch.
const Use* meantAt(const Survey& survey, const std::string& path, size_t offset);

/// In any branch of the unit's files. A built-in has none, even if some branch stands in for it.
std::vector<Location> definitionsIn(const Assembly& assembly, const SpelledName& name);

}  // namespace oclsp::language
