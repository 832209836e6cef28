#pragma once

#include "lsp/language/analysis.hpp"

namespace oclsp {

class Session;

/// The one analysis that all features of a session share.
language::Analysis& analysisOf(Session& session);

}  // namespace oclsp
