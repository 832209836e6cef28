// The nested parts of a file, found from its tokens alone.
#pragma once

#include <vector>

#include "lsp/ide/cursor.hpp"

namespace oclsp::ide {

enum class FoldKind { Code, Comment, Includes, Region };

struct Fold {
  /// Both count from 0. The line that closes a block or a branch is left out, so that it stays visible.
  size_t firstLine = 0;
  size_t lastLine = 0;
  FoldKind kind = FoldKind::Code;
};

/// Blocks, lists in parentheses, comments, branches of conditionals, `#pragma region`, macros and runs of
/// includes, by their first lines. Of more than `limit`, the longest are kept.
std::vector<Fold> foldsIn(const SourceFile& file, size_t limit);

/// The steps by which a selection widens: the token, its argument or statement, the brackets around that, and
/// so on. There is at least one.
std::vector<Span> selectionSteps(const Cursor& cursor);

}  // namespace oclsp::ide
