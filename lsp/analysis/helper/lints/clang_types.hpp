// From libclang's types and constants to those of the tree.
#pragma once

#include <optional>
#include <unordered_map>

#include "lsp/analysis/helper/lints/tree.hpp"

namespace oclsp::analysis::lints {

class TypeTable {
 public:
  const Type& of(CXCursor cursor);

 private:
  std::unordered_map<const void*, Type> known_;
};

Space spaceOf(CXType type);

std::optional<int64_t> integerValueOf(CXCursor cursor);
/// Whether a `float` can hold the value of a floating-point literal, if not all of its digits.
bool fitsFloat(CXCursor literal);
/// In bytes from the start of the struct that a member expression names it in. Negative if unknown.
int64_t offsetOf(CXCursor field);

}  // namespace oclsp::analysis::lints
