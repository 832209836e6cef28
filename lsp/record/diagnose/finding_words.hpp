// Puts one of Oclgrind's findings into words.
#pragma once

#include "lsp/record/diagnose/finding_site.hpp"

namespace oclsp {

enum class FindingKind { OutOfBounds, ArrayIndex, Race, Divergence, Uninitialised, Misuse, GaveUp };

FindingKind kindOfFinding(const OclgrindFinding& finding);

struct WordedFinding {
  /// Its places are those of the site. It is not `placed` if that has none.
  Diagnostic diagnostic;
  /// The launch that fits it best, or null.
  const HostLaunch* launch = nullptr;
};

/// The finding must have a step.
WordedFinding wordFinding(const OclgrindFinding& finding, const FindingSite& site);

}  // namespace oclsp
