// Tells a part of a program from a file that is a program too.
#pragma once

#include "lsp/source/assembly.hpp"

namespace oclsp {

/// Whether a file, assembled `alone`, uses a name that only the rest of its `includer` declares. It goes by
/// the tokens, and errs towards yes.
bool borrowsFrom(const Assembly& alone, const Assembly& includer);

}  // namespace oclsp
