// The checks that need no build. They run beside the builds, and never hold one up.
#pragma once

#include <vector>

#include "lsp/check/builder.hpp"

namespace oclsp {

class Linter {
 public:
  virtual ~Linter() = default;

  /// Warnings about the unit's current text, as the builder's device reads it. None if it cannot be read.
  virtual Task<std::vector<Diagnostic>> lint(Builder builder, Unit unit) = 0;
};

}  // namespace oclsp
