// Follows the names of files and the options through a host, to see which of them meet.
#pragma once

#include "lsp/host/helper/option_clues.hpp"

namespace oclsp::host {

/// Unlike the interpreter it needs to know no function: the result of a call has all the clues of its
/// arguments. So it sees through any project's helpers, and errs towards a connection.
BuildClues followClues(const Module& module, std::vector<OptionClue> options, const OptionMakers& makers);

}  // namespace oclsp::host
