// A compiler may generate other code when it is asked for line tables. So the code that is shown comes from a
// build without them, and only its source lines from a build with them.
#pragma once

#include <vector>

#include "driver/code/listing.hpp"

namespace oclsp {

/// Gives the instructions in `shown` the places of their counterparts in `annotated`, and leaves the rest
/// without. Returns whether the two have the same sequence of mnemonics, so that each had a counterpart.
bool transferLines(std::vector<CodeLine>& shown, const std::vector<CodeLine>& annotated);

}  // namespace oclsp
