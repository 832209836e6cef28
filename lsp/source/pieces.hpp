// Cuts a file into the things that stand at its top level, from its tokens alone.
#pragma once

#include <string_view>
#include <vector>

#include "lsp/source/source_file.hpp"

namespace oclsp {

/// A function, another declaration or a `#define`, with the comments that belong to it. It is a whole one
/// only if it is removable.
struct Piece {
  Span span;
  /// All of it, but for a function's body.
  std::string_view head;
  /// How many of the file's steering directives come before it.
  size_t directivesBefore = 0;
  /// Without it, the rest of the file reads as before, but for the names that it declares.
  bool removable = false;
};

/// It refers to the file's code and outline.
struct Pieces {
  /// In order. They do not overlap, and cover all code outside directives.
  std::vector<Piece> pieces;
  /// The directives that may change how later pieces are read, in order.
  std::vector<const Directive*> steering;
};

Pieces piecesOf(const SourceFile& file);

/// Whether the body has a directive that may change how the text after it is read.
bool steersLaterCode(const SourceFile& file, const FunctionShape& function);

}  // namespace oclsp
