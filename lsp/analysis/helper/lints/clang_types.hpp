// From libclang's types and operators to those of the tree.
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

struct Operation {
  NodeKind kind = NodeKind::Opaque;
  Operator op = Operator::None;
};

/// For a unary or binary operator, or an assignment. A unary plus is a conversion.
Operation operationOf(CXCursor cursor);

std::optional<int64_t> integerValueOf(CXCursor cursor);

}  // namespace oclsp::analysis::lints
