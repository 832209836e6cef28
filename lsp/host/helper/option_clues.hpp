// Finds macros and options in all the strings that a host makes, wherever those go.
#pragma once

#include <vector>

#include "lsp/host/build_clues.hpp"
#include "lsp/host/helper/values.hpp"

namespace oclsp::host {

struct OptionClue {
  Clue clue;
  /// The host may pass something else in its place, or it stands under an `#if` of its string.
  bool isConditional = false;
};

/// In the order of the file. Call it when the interpreter has run.
std::vector<OptionClue> optionCluesIn(Values& values);

}  // namespace oclsp::host
