#pragma once

#include <optional>
#include <string>

#include "lsp/language/survey.hpp"

namespace oclsp::language {

/// What a hover says about one of the user's symbols, as Markdown.
std::string cardFor(const Survey& survey, const Symbol& symbol, const std::optional<std::string>& expansion);

}  // namespace oclsp::language
