// The user's names that may stand at the cursor.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lsp/analysis/symbol.hpp"

namespace oclsp::analysis {

struct Candidate {
  std::string name;
  /// Never Kernel: the compiler's completion does not tell kernels from functions.
  SymbolKind kind = SymbolKind::Variable;
  /// As OpenCL spells it; for a function, the result. Empty for types, macros and keywords.
  std::string type;
  /// Only for a function or a macro with parameters, and without documentation.
  Signature signature;
  /// The first paragraph of its comment, as plain text. May be empty.
  std::string documentation;
  /// Clang's judgement for this place, from about 1 to 80. Smaller is likelier.
  unsigned priority = 0;
  OCLSP_SERIALIZED(name, kind, type, signature, documentation, priority)
};

/// What stands before a `.` or `->`.
struct MemberBase {
  /// As OpenCL spells it. Empty if it is not known.
  std::string type;
  /// 0 unless it is a vector.
  unsigned vectorWidth = 0;
  /// Of a vector, such as "float".
  std::string elementType;
  OCLSP_SERIALIZED(type, vectorWidth, elementType)
};

struct Completions {
  /// Not filtered by what was typed. Built-ins are left to the catalog.
  std::vector<Candidate> candidates;
  /// Set after `.` and `->`, where the candidates are the members, and none for a vector.
  std::optional<MemberBase> base;
  /// Whether libclang lists the macros at this place. It does not in skipped code, for instance.
  bool offersMacros = false;
  OCLSP_SERIALIZED(candidates, base, offersMacros)
};

}  // namespace oclsp::analysis
