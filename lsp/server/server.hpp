#pragma once

#include <map>

#include "driver/cache/caching_compiler.hpp"
#include "driver/client/devices.hpp"
#include "lsp/analysis/analysis.hpp"
#include "lsp/check/live/live_checks.hpp"
#include "lsp/ide/hover/device_hover.hpp"
#include "lsp/ide/navigation/symbol_lists.hpp"
#include "lsp/lint/clang_linter.hpp"
#include "lsp/server/disk_changes.hpp"
#include "lsp/server/documents.hpp"
#include "lsp/server/editor_settings.hpp"
#include "lsp/server/publisher.hpp"
#include "lsp/server/source_requests.hpp"
#include "lsp/server/status_reporter.hpp"
#include "lsp/workspace/project.hpp"
#include "protocol/lifecycle.hpp"
#include "protocol/synchronization.hpp"

namespace oclsp {

/// Owns all that exists from `initialize` on. It passes the client's changes to the project, the live checks
/// and the analysis, and their findings back. The router must be closed before this is destroyed.
class Server {
 public:
  /// Installs the handlers. It sends nothing and starts no driver.
  Server(EventLoop& loop, protocol::Router& router, const protocol::InitializeRequest::Params& params);

  protocol::RawJson capabilities() const { return client_.advertised(); }
  /// Call it once `initialize` is answered.
  void start();

 private:
  template <typename Notification>
  void on(void (Server::*handler)(typename Notification::Params));
  CheckListener checkListener();
  analysis::AnalysisHooks analysisHooks();
  void serveFeatures();

  void initialized(protocol::Nothing params);
  void opened(protocol::DidOpenNotification::Params params);
  void edited(protocol::DidChangeNotification::Params params);
  void saved(protocol::TextDocumentParams params);
  void closed(protocol::TextDocumentParams params);
  void filesChanged(protocol::DidChangeWatchedFilesNotification::Params params);
  void foldersChanged(protocol::DidChangeWorkspaceFoldersNotification::Params params);
  void settingsChanged(protocol::DidChangeConfigurationNotification::Params params);

  Document& openDocument(const protocol::Uri& uri);
  void textChanged(const Document& document);
  void diskChangesProgressed(bool matters);
  /// A symbolic link on the way to an open file or a folder may lead elsewhere now.
  void followLinks();
  void reportHeldWork();
  void setRoots();
  void reconfigured();
  void refreshSettings();
  void settingsReady(bool changed);

  EventLoop& loop_;
  Documents documents_;
  Client client_;
  Project project_{loop_};
  std::shared_ptr<Compiler> compiler_ = withCache(loop_, startWorkers(loop_, {.interactive = true}));
  DiagnosticStore diagnostics_;
  analysis::Analysis analysis_{loop_, project_, *compiler_, analysisHooks()};
  ClangLinter linter_{analysis_.client(), {analysis::Lane::Lint}};
  LiveChecks checks_{loop_, project_, *compiler_, &linter_, diagnostics_, checkListener()};
  ide::DeviceHover deviceHover_{loop_, project_, *compiler_, checks_};
  ide::WorkspaceSymbols workspaceSymbols_{loop_, project_, client_.columnUnit()};
  SourceRequests requests_{loop_, client_, project_, checks_, analysis_};
  Publisher publisher_{client_, documents_, project_, checks_};
  StatusReporter status_;
  EditorSettings settings_;
  DiskChanges diskChanges_;
  /// Files that were opened while the settings were on their way, and whether each has been saved since.
  /// Checking them now would show false errors.
  std::map<SourceId, bool> held_;
};

}  // namespace oclsp
