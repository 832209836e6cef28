// From the evidence about a file to the few builds that compile each of its kernels once.
#pragma once

#include <vector>

#include "lsp/check/builder.hpp"
#include "lsp/workspace/inference/inferred_build.hpp"

namespace oclsp {

/// The builder's program is the file under its settings alone. The builds that were found `before` are kept
/// if they rest on the same evidence and still serve. The result is empty only if the evidence is.
Task<std::vector<InferredBuildPtr>> findBuilds(Builder builder, EvidencePtr evidence,
                                               std::vector<InferredBuildPtr> before);

}  // namespace oclsp
