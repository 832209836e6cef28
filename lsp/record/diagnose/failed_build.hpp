// Why a host's build has failed, with its log placed in the user's files.
#pragma once

#include <string>
#include <vector>

#include "lsp/record/diagnose/run_sources.hpp"
#include "lsp/record/diagnose/source_defects.hpp"

namespace oclsp {

struct FaultExplanation {
  std::string code;
  /// A clause.
  std::string cause;
  std::vector<Note> notes;
  /// The compiler's own diagnostics.
  std::vector<Diagnostic> log;
};

/// What is in text that the host has generated goes to `call`.
FaultExplanation explainBuild(const HostFault& fault, RunSources& sources, const Location& call);
FaultExplanation explainDefect(const SourceDefect& defect, const HostUnit& unit, RunSources& sources);

}  // namespace oclsp
