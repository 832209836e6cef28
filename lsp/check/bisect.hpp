#pragma once

#include "lsp/check/builder.hpp"

namespace oclsp {

/// If the verdict has an unlocated failure, finds the function that causes it by leaving bodies out, in a
/// bounded number of builds, and moves the diagnostic there. If an empty kernel fails too, it blames the
/// driver or the options instead.
Task<Verdict> bisect(Builder builder, Verdict verdict);

}  // namespace oclsp
