#pragma once

#include <string>

#include "lsp/language/survey.hpp"

namespace oclsp::language {

/// The comment that belongs to a declaration, as plain text: the one on the lines right above it, or else the
/// one that ends its line. Empty if there is none.
std::string commentOn(std::string_view text, Span declaration);

/// That of the definition, or else of the first declaration.
std::string documentationOf(const Survey& survey, const Symbol& symbol);

}  // namespace oclsp::language
