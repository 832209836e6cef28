// The shape of one file, found from its tokens alone: its directives and its functions.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "lsp/syntax/token_buffer.hpp"

namespace oclsp {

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
  /// Macros with an unpaired brace, a counter or a pragma, which can affect what follows the body that uses
  /// them.
  std::vector<std::string_view> braceMacros;

  /// The definition whose braces enclose `span`, if any.
  const FunctionShape* bodyAround(Span span) const;
};

/// The outline refers to the text, but not to the buffer.
Outline outlineOf(const TokenBuffer& tokens);

struct EditedFunction {
  const FunctionShape* before = nullptr;
  const FunctionShape* after = nullptr;
};

/// The function whose body holds all of the change, if it keeps its two braces and has no directive in either
/// text.
std::optional<EditedFunction> functionEditedBy(const TextChange& change, const Outline& before,
                                               const Outline& after);

/// `kernel`, `__kernel`, or a macro such as `KERNEL_FQ`.
bool namesKernelQualifier(std::string_view name);

}  // namespace oclsp
