// Which operator an expression has.
#pragma once

#include "lsp/analysis/helper/lints/tree.hpp"

namespace oclsp::analysis::lints {

struct Operation {
  NodeKind kind = NodeKind::Opaque;
  Operator op = Operator::None;

  bool operator==(const Operation&) const = default;
};

/// For a unary or binary operator, or an assignment. A unary plus is a conversion.
Operation operationOf(CXCursor cursor);

/// Whether `operationOf` can be trusted with this libclang. If not, the tree is of no use but for its
/// variables.
bool readsOperators();

}  // namespace oclsp::analysis::lints
