// Gives a file that is opened through a symbolic link the settings above that link.
#include "lsp/project/project.hpp"
#include "lsp/server/session.hpp"

namespace oclsp {
namespace {

void installLinkedDocuments(Session& session) {
  session.onDocument([&session](DocumentEvent event, const std::string& path) {
    if (event != DocumentEvent::Opened) return;
    if (const auto spelled = session.uriOf(path).path())
      session.project().configuration().noteSpelling(*spelled);
  });
}

const Registered<Feature> linkedDocumentsFeature({installLinkedDocuments});

}  // namespace
}  // namespace oclsp
