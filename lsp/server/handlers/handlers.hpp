// Each function advertises a feature and installs its handlers, which turn LSP's structs into the terms of
// lsp/ide and back. They run while `initialize` is being answered, so they may send nothing yet. What they
// are given must outlive the router's handlers.
#pragma once

#include <functional>
#include <vector>

#include "lsp/ide/hover/hover.hpp"
#include "lsp/ide/navigation/symbol_lists.hpp"
#include "lsp/server/source_requests.hpp"

namespace oclsp {

/// `picked` is called when the user has picked another variant, or other devices.
void serveBuildCommands(Client& client, Project& project, LiveChecks& checks,
                        const std::function<void()>& picked);
void serveDeviceCommands(Client& client, Project& project, Compiler& compiler, LiveChecks& checks,
                         const std::function<void()>& picked);
void serveWorkspaceCommands(Client& client, const Project& project, LiveChecks& checks);

void serveCallHierarchy(Client& client, SourceRequests& requests, analysis::Analysis& analysis,
                        Project& project);
void serveCodeLens(Client& client, const LiveChecks& checks);
void serveCompletion(Client& client, SourceRequests& requests, analysis::Analysis& analysis,
                     Project& project);
void serveFormatting(Client& client, SourceRequests& requests, EventLoop& loop, Project& project);
void serveGeneratedCode(Client& client, EventLoop& loop, Project& project, Compiler& compiler,
                        LiveChecks& checks);
void serveHostStrings(Client& client, SourceRequests& requests);
/// The parts of a hover are shown in the order of `providers`.
void serveHover(Client& client, SourceRequests& requests, Project& project,
                std::vector<ide::HoverProvider> providers);
void serveInlayHints(Client& client, SourceRequests& requests, Project& project);
/// Definitions, references, highlights and the links on includes.
void serveNavigation(Client& client, SourceRequests& requests, analysis::Analysis& analysis,
                     Project& project);
void serveCodeActions(Client& client, SourceRequests& requests, analysis::Analysis& analysis,
                      Project& project, LiveChecks& checks);
void serveRename(Client& client, SourceRequests& requests, analysis::Analysis& analysis, Project& project);
void serveSemanticTokens(Client& client, SourceRequests& requests);
void serveSignatureHelp(Client& client, SourceRequests& requests, analysis::Analysis& analysis);
/// Folding and selection ranges.
void serveStructure(Client& client, SourceRequests& requests);
void serveSymbols(Client& client, SourceRequests& requests, ide::WorkspaceSymbols& workspace);

/// These have the client ask again, if it can be told to.
void refreshCodeLenses(const Client& client);
void refreshInlayHints(const Client& client);
void refreshSemanticTokens(const Client& client);

}  // namespace oclsp
