// What the analysis knows that helps while typing, as plain data.
#pragma once

#include <optional>
#include <string>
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
  /// The language or the device provides it, and not the user's code or options.
  bool builtin = false;
  OCLSP_ARCHIVED(name, kind, type, signature, documentation, priority, builtin)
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
  /// False if libclang is missing or failed, and then nothing else is set.
  bool analysed = false;
  /// Not filtered by what was typed. Built-in functions and keywords are left to the catalog.
  std::vector<Candidate> candidates;
  /// Set after `.` and `->`, where the candidates are the members, and none for a vector.
  std::optional<MemberBase> base;
  /// An expression may begin here.
  bool takesValue = false;
  OCLSP_ARCHIVED(analysed, candidates, base, takesValue)
};

}  // namespace oclsp::language
