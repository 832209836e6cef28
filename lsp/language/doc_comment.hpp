#pragma once

#include <string>
#include <string_view>

#include "lsp/language/survey.hpp"

namespace oclsp::language {

/// The comment that belongs to a declaration, as plain text: the one on the lines right above it, or else the
/// one that ends its line. Empty if there is none.
std::string commentOn(std::string_view text, Span declaration);

/// The comment that ends on the line before the one that begins at `start`, with its markers. May be empty.
std::string_view commentAbove(std::string_view text, size_t start);

/// Shows a comment's text literally, with a paragraph for each Doxygen command and each item of a list.
std::string commentAsMarkdown(std::string_view comment);

/// That of the definition, or else of the first declaration.
std::string documentationOf(const Survey& survey, const Symbol& symbol);

}  // namespace oclsp::language
