// What kind of place the cursor is at, told from the tokens before it alone, so that half-typed code and a
// missing libclang make no difference.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lsp/source/source_file.hpp"

namespace oclsp::assist {

enum class Place {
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
struct Call {
  std::string name;
  /// Counts from 0.
  size_t argument = 0;
  bool isAttribute = false;
  /// Where the name stands in the code.
  size_t offset = 0;
};

struct Surroundings {
  Place place = Place::Nowhere;
  /// The part of a word or path that stands before the cursor.
  std::string typed;
  /// The token before that, in code.
  std::string previous;
  std::optional<Call> call;
  /// The last word of the type in `sampler_t s = `.
  std::string initialisedType;
  /// The name before a `.`, if it stands alone.
  std::string owner;
  /// Of an include path: `"` or `>`.
  char closer = '"';
  /// Outside all braces, initialisers and macros, where declarations stand.
  bool atFileScope = false;
  bool startsStatement = false;
  /// A function has begun inside one that was left open, and a compiler reads no declarations there.
  bool afterUnclosedFunction = false;
};

Surroundings surroundingsAt(std::string_view code, size_t offset);
/// The same, but quick in a long file, which it reads only from `topLevelBefore`.
Surroundings surroundingsAt(const SourceFile& file, size_t offset);

}  // namespace oclsp::assist
