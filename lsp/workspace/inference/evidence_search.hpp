// Finds the hosts that have something to say about a kernel file.
#pragma once

#include "base/task.hpp"
#include "lsp/workspace/inference/build_evidence.hpp"

namespace oclsp {

class Project;

/// Waits for the index, the survey and the parsers. The result is never null.
Task<EvidencePtr> findEvidence(Project* project, SourceId source);

}  // namespace oclsp
