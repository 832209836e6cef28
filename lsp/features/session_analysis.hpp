#pragma once

#include <functional>

#include "lsp/language/analysis.hpp"
#include "lsp/server/session.hpp"

namespace oclsp {

/// The one analysis that all features of a session share.
language::Analysis& analysisOf(Session& session);

/// Has `listener` called when answers about files whose text is unchanged may no longer hold.
void onAnalysisOutdated(Session& session, std::function<void()> listener);

/// Calls `use` with the survey of `source`, which is null if libclang fails. The request fails instead if the
/// file has changed meanwhile.
void withSurvey(Session& session, const Source& source, const protocol::AnyReply& reply,
                std::function<void(const language::SurveyPtr&)> use);

}  // namespace oclsp
