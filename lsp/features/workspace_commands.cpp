// The commands with which an editor has every kernel of the workspace checked.
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lsp/live/live_checks.hpp"
#include "lsp/server/session.hpp"

namespace oclsp {
namespace {

using protocol::RawJson;

struct WorkspaceCheckResult {
  bool complete = true;
  size_t programs = 0;
  size_t errors = 0;
  size_t warnings = 0;
  std::string message;
  std::vector<std::string> folders;
  OCLSP_JSON(complete, programs, errors, warnings, message, folders)
};

void checkWorkspace(Session& session, const RawJson& /*arguments*/, const protocol::Reply<RawJson>& reply) {
  if (session.project().roots().empty())
    return reply.fail(protocol::ErrorCode::RequestFailed, "Open the folder that holds the kernels first.");
  session.checks().checkWorkspace([&session, reply](const std::optional<WorkspaceSummary>& summary) {
    if (!summary) return reply.fail(protocol::ErrorCode::RequestCancelled, "The check was cancelled.");
    using enum protocol::MessageType;
    session.showMessage(summary->complete ? Info : Warning, summary->message);
    reply(protocol::toJson(WorkspaceCheckResult{summary->complete, summary->programs, summary->errors,
                                                summary->warnings, summary->message, summary->folders}));
  });
  // It is dropped when the request is cancelled. After an answer there is nothing left to cancel.
  reply.keep(Ticket(&session, [](Session* owner) { owner->checks().cancelWorkspaceCheck(); }));
}

void installWorkspaceCommands(Session& session) {
  session.addCommand("oclsp.checkWorkspace", std::bind_front(checkWorkspace, std::ref(session)));
  session.addCommand("oclsp.cancelWorkspaceCheck", [&session](const RawJson&, const auto& reply) {
    session.checks().cancelWorkspaceCheck();
    reply({});
  });
  session.addCommand("oclsp.clearWorkspaceCheck", [&session](const RawJson&, const auto& reply) {
    session.checks().clearWorkspaceCheck();
    reply({});
  });
}

const Registered<Feature> workspaceCommandsFeature({installWorkspaceCommands});

}  // namespace
}  // namespace oclsp
