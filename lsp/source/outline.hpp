// The shape of one file, found from its tokens alone: its directives and its functions.
#pragma once

#include <string_view>
#include <vector>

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
  /// `#pragma unroll` and its like, which reach no further than the next statement.
  LoopPragma,
  /// `#error` and its like, which affect no other line.
  Message,
  Other,
};

bool isConditional(DirectiveKind kind);
bool affectsMacros(DirectiveKind kind);

struct Directive {
  DirectiveKind kind = DirectiveKind::Other;
  /// From the `#` to the end of the last token.
  Span span;
  /// The tokens after the directive's name.
  Span operand;
};

struct FunctionShape {
  Span name;
  Span extent;
  /// With its braces. Empty for a declaration.
  Span body;
  size_t bodyLineBreaks = 0;
  bool isKernel = false;
  bool isLocal = false;
  /// Its brackets match, and nothing in the body can change what the text after it means.
  bool selfContained = false;
  /// The body has a directive other than a loop pragma.
  bool hasDirectives = false;
};

struct Outline {
  /// In order. Those inside self-contained bodies are left out, since they affect nothing else.
  std::vector<Directive> directives;
  std::vector<FunctionShape> functions;
  /// The macro of an `#ifndef` and `#define` that enclose the whole file.
  std::string_view guard;
  bool pragmaOnce = false;
  /// Braces match in the file and in each branch of its conditionals.
  bool balanced = true;
  /// The macros whose effect can outlast the body that uses them: by a brace, or by a pragma.
  std::vector<std::string_view> braceMacros;

  /// The definition whose braces enclose `span`, if any.
  const FunctionShape* bodyAround(Span span) const;
};

/// The outline refers to `code`.
Outline outlineOf(std::string_view code);

/// `kernel`, `__kernel`, or a macro such as `KERNEL_FQ`.
bool namesKernelQualifier(std::string_view name);

}  // namespace oclsp
