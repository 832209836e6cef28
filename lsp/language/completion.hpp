// What the analysis knows that helps while typing, as plain data.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lsp/language/archive.hpp"

namespace oclsp::language {

enum class SymbolKind {
  Function,
  Kernel,
  Variable,
  Parameter,
  Field,
  Struct,
  Union,
  Enum,
  Enumerator,
  Typedef,
  Macro,
  Label,
  Keyword,
};

/// Of one of the user's functions, or of a macro with parameters.
struct Signature {
  /// Such as "float scale(global const float *v, int i)" or "MAX(a, b)".
  std::string label;
  /// Each is a part of `label`, in order. A variadic one's last is "...".
  std::vector<std::string> parameters;
  /// Plain text. May be empty.
  std::string documentation;
  OCLSP_ARCHIVED(label, parameters, documentation)
};

struct Candidate {
  std::string name;
  /// Never Kernel: the compiler's completion does not tell kernels from functions.
  SymbolKind kind = SymbolKind::Variable;
  /// As OpenCL spells it; for a function, the result. Empty for types, macros and keywords.
  std::string type;
  /// The label is empty unless it is a function or a macro with parameters.
  Signature signature;
  /// The first paragraph of its comment, as plain text. May be empty.
  std::string documentation;
  /// Clang's judgement for this place, from about 1 to 80. Smaller is likelier.
  unsigned priority = 0;
  OCLSP_ARCHIVED(name, kind, type, signature, documentation, priority)
};

/// The letters of a name, in any case. It rules out most of the names that cannot fit what was typed.
class LetterSet {
 public:
  explicit LetterSet(std::string_view name) {
    for (const char letter : name) bits_ |= uint32_t{1} << (static_cast<unsigned char>(letter) % 32);
  }

  bool includes(LetterSet other) const { return (bits_ & other.bits_) == other.bits_; }

 private:
  uint32_t bits_ = 0;
};

/// Thousands of these can be looked through without touching their candidates.
struct Listing {
  const Candidate* candidate;
  LetterSet letters;
  SymbolKind kind;
};

/// What stands before a `.` or `->`.
struct MemberBase {
  /// As OpenCL spells it. Empty if it could not be told.
  std::string type;
  /// 0 unless it is a vector.
  unsigned vectorWidth = 0;
  /// Of a vector, such as "float".
  std::string elementType;
  OCLSP_ARCHIVED(type, vectorWidth, elementType)
};

struct Completions {
  /// The user's names that libclang saw, not filtered by what was typed. Built-ins are left to the catalog.
  std::vector<Candidate> candidates;
  /// Set after `.` and `->`, where the candidates are the members, and none for a vector.
  std::optional<MemberBase> base;
  /// The kinds of file-scope names that may stand here.
  std::vector<SymbolKind> welcome;
  OCLSP_ARCHIVED(candidates, base, welcome)

  /// The names of those kinds that libclang was not shown. They lie in `owner`.
  std::vector<Listing> omitted;
  std::shared_ptr<const void> owner;

  /// Visits at least all that have these letters.
  template <typename Visit>
  void forEach(LetterSet letters, Visit visit) const {
    for (const Candidate& candidate : candidates) visit(candidate);
    for (const Listing& listing : omitted) {
      if (listing.letters.includes(letters)) visit(*listing.candidate);
    }
  }
};

}  // namespace oclsp::language
