// Finds the comment that documents a declaration, and turns it into text for the user.
#pragma once

#include <string>
#include <string_view>

#include "lsp/analysis/file_symbols.hpp"

namespace oclsp::analysis {

/// The comment that belongs to a declaration, as plain text: the one on the lines right above it, or else the
/// one that ends its line. Empty if there is none.
std::string commentOn(std::string_view text, Span declaration);

/// The comment that ends on the line before the one that begins at `start`, with its markers. May be empty.
std::string_view commentAbove(std::string_view text, size_t start);

/// The first paragraph of the result of `commentOn`, on one line.
std::string summaryOf(std::string_view comment);

/// Shows a comment's text literally, with a paragraph for each Doxygen command and each item of a list.
std::string commentAsMarkdown(std::string_view comment);

/// The comment on the definition, or else on the first declaration.
std::string documentationOf(const FileSymbols& symbols, const Symbol& symbol);

}  // namespace oclsp::analysis
