#include "lsp/features/session_analysis.hpp"

#include <string>
#include <utility>
#include <vector>

namespace oclsp {
namespace {

struct SharedAnalysis {
  explicit SharedAnalysis(Session& session)
      : analysis(session.loop(), session.project(), session.devices(), session.checks(),
                 {[&session](const std::string& message) {
                    session.showMessage(protocol::MessageType::Warning, message);
                  },
                  [this] {
                    for (const auto& listener : listeners) listener();
                  }}) {}

  std::vector<std::function<void()>> listeners;
  language::Analysis analysis;
};

void install(Session& session) {
  language::Analysis& analysis = analysisOf(session);
  session.onDocument([&analysis](DocumentEvent, const std::string&) { analysis.review(); });
  session.onKernelsChanged([&analysis] { analysis.review(); });
  session.onWorkspaceChanged([&analysis] { analysis.forget(); });
}

const Registered<Feature> feature({install});

}  // namespace

language::Analysis& analysisOf(Session& session) {
  return session.service<SharedAnalysis>().analysis;
}

void onAnalysisOutdated(Session& session, std::function<void()> listener) {
  session.service<SharedAnalysis>().listeners.push_back(std::move(listener));
}

void withSurvey(Session& session, const Source& source, const protocol::AnyReply& reply,
                std::function<void(const language::SurveyPtr&)> use) {
  reply.keep(analysisOf(session).survey(source.path, [=](const language::SurveyPtr& survey) {
    const TextPtr text = survey ? survey->assembly().textOf(source.path) : nullptr;
    if (text && !language::sameText(text, source.text)) {
      return reply.fail(protocol::ErrorCode::ContentModified, "The file has changed.");
    }
    use(survey);
  }));
}

}  // namespace oclsp
