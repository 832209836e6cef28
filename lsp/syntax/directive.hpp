// The lines of the preprocessor.
#pragma once

#include <optional>
#include <string_view>

#include "base/text.hpp"

namespace oclsp {

enum class DirectiveKind {
  Include,
  Define,
  Undefine,
  PushMacro,
  PopMacro,
  If,
  IfDefined,
  IfNotDefined,
  ElseIf,
  Else,
  EndIf,
  /// A well-formed `#line`, or a line marker as preprocessors write it.
  Line,
  PragmaOnce,
  /// `#pragma unroll` and its like, which affect only the next statement.
  LoopPragma,
  /// `#error` and `#warning`.
  Message,
  Other,
};

constexpr bool opensConditional(DirectiveKind kind) {
  return kind >= DirectiveKind::If && kind <= DirectiveKind::IfNotDefined;
}
constexpr bool isConditional(DirectiveKind kind) {
  return kind >= DirectiveKind::If && kind <= DirectiveKind::EndIf;
}
constexpr bool affectsMacros(DirectiveKind kind) {
  return kind >= DirectiveKind::Define && kind <= DirectiveKind::PopMacro;
}

struct Directive {
  DirectiveKind kind = DirectiveKind::Other;
  /// From the `#` to the end of the last token.
  Span span;
  /// The tokens after the directive's name.
  Span operand;
  /// The word after the `#`.
  std::string_view name;
  /// The first token of the operand, such as the macro of a `#define` or `#ifdef`. Empty if there is none.
  std::string_view subject;
};

enum class Inclusion {
  Plain,
  /// `#include_next` continues the search after the include folder that holds the current file.
  Next,
  /// `#import` reads a file only once.
  Import,
};

/// `word` is what follows the `#`.
inline std::optional<Inclusion> inclusionNamed(std::string_view word) {
  if (word == "include") return Inclusion::Plain;
  if (word == "include_next") return Inclusion::Next;
  return word == "import" ? std::optional(Inclusion::Import) : std::nullopt;
}

}  // namespace oclsp
