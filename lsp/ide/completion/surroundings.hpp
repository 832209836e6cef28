// What kind of place the cursor is in. Only the tokens before it count, so that half-typed code and a missing
// libclang make no difference.
#pragma once

#include <optional>
#include <string>

#include "lsp/preprocess/source_file.hpp"

namespace oclsp::ide {

enum class CursorKind {
  /// A comment, a literal, or a name that the user is making up.
  Nowhere,
  Code,
  /// After `.` or `->`.
  Member,
  /// Directly within `__attribute__((`.
  Attribute,
  DirectiveName,
  /// Within the quotes or angle brackets of an `#include`.
  IncludePath,
  /// Within `#if`, `#ifdef`, `#undef` and their like.
  Condition,
  Pragma,
  /// After `#pragma OPENCL`.
  OpenClPragma,
  ExtensionName,
  ExtensionBehaviour,
  /// After `#pragma OPENCL FP_CONTRACT`.
  PragmaSwitch,
};

/// The innermost call whose parentheses are open.
struct OpenCall {
  std::string name;
  /// Counts from 0.
  size_t argument = 0;
  bool isAttribute = false;
  /// Where the name stands in the code.
  size_t offset = 0;
};

struct Surroundings {
  CursorKind kind = CursorKind::Nowhere;
  /// The part of a word or path that stands before the cursor.
  std::string typed;
  /// The token before that, in code.
  std::string previous;
  std::optional<OpenCall> call;
  /// The last word of the type in `sampler_t s = `.
  std::string initialisedType;
  /// The name before a `.`, if it stands alone.
  std::string owner;
  /// Of an include path: `"` or `>`.
  char closer = '"';
  /// Outside all braces, initialisers and macros, where declarations stand.
  bool atFileScope = false;
  bool startsStatement = false;
  /// A function has begun inside one that was left open. A compiler misses the declarations that follow.
  bool afterUnclosedFunction = false;
};

/// `offset` is in the file's `code()`.
Surroundings surroundingsAt(const SourceFile& file, size_t offset);

}  // namespace oclsp::ide
