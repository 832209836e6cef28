// As little of a unit as it takes to understand one piece of it.
#pragma once

#include <vector>

#include "lsp/language/scope_view.hpp"

namespace oclsp::language {

struct Excerpt {
  Assembly assembly;
  /// What the pieces that were left out declare before the place. They lie in the view's scope.
  std::vector<Listing> omitted;
};

enum class Reach {
  /// What is declared before the place, and the statement that it is in.
  UpToPlace,
  WholePiece,
};

/// Keeps the piece at the view's place, and without their bodies those that its names lead to. `assembly` has
/// the texts that the view was made for.
Excerpt excerptOf(const Assembly& assembly, const ScopeView& view, Reach reach);

}  // namespace oclsp::language
