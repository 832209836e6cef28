#include "lsp/features/session_analysis.hpp"

#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "lsp/features/source_requests.hpp"
#include "lsp/project/project.hpp"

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

void installSessionAnalysis(Session& session) {
  language::Analysis& analysis = analysisOf(session);
  session.onDocument([&analysis](DocumentEvent event, const std::string& path) {
    if (event == DocumentEvent::Opened) analysis.opened(path);
    if (event == DocumentEvent::Saved) analysis.saved();
    analysis.review();
  });
  session.onKernelsChanged([&analysis] { analysis.review(); });
  session.onWorkspaceChanged([&analysis] { analysis.forget(); });
}

const Registered<Feature> sessionAnalysisFeature({installSessionAnalysis});

}  // namespace

language::Analysis& analysisOf(Session& session) {
  return session.service<SharedAnalysis>().analysis;
}

void onAnalysisOutdated(Session& session, std::function<void()> listener) {
  session.service<SharedAnalysis>().listeners.push_back(std::move(listener));
}

void whenSourceIsKnown(Session& session, const protocol::Uri& uri, const protocol::AnyReply& reply,
                       std::function<void()> go) {
  if (session.project().indexed() || session.sourceOf(uri)) return go();
  const std::string path = session.pathOf(uri);
  const TextPtr text = session.project().textOf(path);
  reply.keep(analysisOf(session).awaitIndex([&session, path, text, reply, go = std::move(go)](bool) {
    if (!sameText(text, session.project().textOf(path))) {
      return reply.fail(protocol::ErrorCode::ContentModified, "The file has changed.");
    }
    try {
      go();
    } catch (const std::exception& error) {
      reply.fail(protocol::ErrorCode::InternalError, error.what());
    }
  }));
}

void withSurvey(Session& session, const Source& source, const protocol::AnyReply& reply,
                std::function<void(const language::SurveyPtr&)> use) {
  reply.keep(analysisOf(session).survey(source.path, [=](const language::SurveyPtr& survey) {
    const TextPtr text = survey ? survey->assembly().textOf(source.path) : nullptr;
    if (text && !sameText(text, source.text)) {
      return reply.fail(protocol::ErrorCode::ContentModified, "The file has changed.");
    }
    use(survey);
  }));
}

}  // namespace oclsp
