// Finds the kernels that a unit's files define, in every branch of `#if`.
#pragma once

#include <string>
#include <vector>

#include "lsp/source/assembly.hpp"

namespace oclsp {

struct KernelDefinition {
  /// An index into the unit's sources.
  size_t source = 0;
  /// As written, or as the macro that makes the kernel's head gives it.
  std::string name;
  /// In the file's code: the name, or that macro's.
  Span span;
  /// Where the body opens. Heads in several branches may share one.
  size_t brace = 0;
};

/// In the order of the sources and of their text. A macro that has `kernel` in any of its definitions counts
/// wherever it is used, and may give several.
std::vector<KernelDefinition> kernelDefinitionsIn(const Assembly& unit);

}  // namespace oclsp
