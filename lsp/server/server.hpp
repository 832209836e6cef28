#pragma once

#include <map>
#include <string>

#include "driver/client/devices.hpp"
#include "lsp/live/live_checks.hpp"
#include "lsp/project/project.hpp"
#include "lsp/server/disk_changes.hpp"
#include "lsp/server/documents.hpp"
#include "lsp/server/editor_settings.hpp"
#include "lsp/server/publisher.hpp"
#include "lsp/server/session.hpp"
#include "lsp/server/status_reporter.hpp"
#include "protocol/lifecycle.hpp"
#include "protocol/synchronization.hpp"

namespace oclsp {

/// All that exists from `initialize` on. It passes the client's changes to the project and the live checks,
/// and their findings back. The router must be closed before this is destroyed.
class Server {
 public:
  /// Installs the features. It sends nothing and starts no driver.
  Server(EventLoop& loop, protocol::Router& router, const protocol::InitializeRequest::Params& params);

  protocol::RawJson capabilities() const { return session_.capabilities(); }
  /// Call it once `initialize` is answered.
  void start();

 private:
  struct Held {
    bool saved = false;
  };

  template <typename Notification>
  void on(void (Server::*handler)(typename Notification::Params));
  LiveChecks::Listener checkListener();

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
  void diskChangesProgressed();
  /// A symbolic link on the way to an open file or a folder may lead elsewhere now.
  void followLinks();
  void reportHeldWork();
  void setRoots();
  void refreshSettings();
  void settingsReady(bool changed);

  Documents documents_;
  Project project_;
  Devices devices_;
  LiveChecks checks_;
  Session session_;
  Publisher publisher_;
  StatusReporter status_;
  EditorSettings settings_;
  DiskChanges diskChanges_;
  /// Files that were opened while the settings were on their way. Checking them now would show false errors.
  std::map<std::string, Held> held_;
};

}  // namespace oclsp
