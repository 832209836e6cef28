// The commands with which an editor has every kernel of the workspace checked.
#include "lsp/server/handlers/handlers.hpp"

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

void answerCheck(const Client& client, const CommandReply& reply,
                 const std::optional<WorkspaceSummary>& summary) {
  if (!summary) return reply.fail(protocol::ErrorCode::RequestCancelled, "The check was cancelled.");
  client.showMessage(summary->complete ? Severity::Information : Severity::Warning, summary->message);
  reply(protocol::toJson(WorkspaceCheckResult{summary->complete, summary->programs, summary->errors,
                                              summary->warnings, summary->message,
                                              collect(summary->folders, &Path::str)}));
}

}  // namespace

void serveWorkspaceCommands(Client& client, const Project& project, LiveChecks& checks) {
  client.addCommand("oclsp.checkWorkspace", [&](const RawJson&, const CommandReply& reply) {
    if (project.roots().empty())
      return reply.fail(protocol::ErrorCode::RequestFailed, "Open the folder that holds the kernels first.");
    checks.checkWorkspace(std::bind_front(answerCheck, std::cref(client), reply));
    // This ticket is dropped when the request is cancelled. After an answer there is nothing left to cancel.
    reply.keep(Ticket(&checks, [](LiveChecks* owner) { owner->cancelWorkspaceCheck(); }));
  });
  client.addCommand("oclsp.cancelWorkspaceCheck", [&checks](const RawJson&, const CommandReply& reply) {
    checks.cancelWorkspaceCheck();
    reply({});
  });
  client.addCommand("oclsp.clearWorkspaceCheck", [&checks](const RawJson&, const CommandReply& reply) {
    checks.clearWorkspaceCheck();
    reply({});
  });
}

}  // namespace oclsp
