// Folders, watched files, settings and commands.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/basics.hpp"

namespace oclsp::protocol {

struct WorkspaceFolder {
  Uri uri;
  OCLSP_JSON(uri)
};

struct WorkspaceFoldersChange {
  std::vector<WorkspaceFolder> added;
  std::vector<WorkspaceFolder> removed;
  OCLSP_JSON(added, removed)
};

struct DidChangeWorkspaceFoldersNotification {
  static constexpr std::string_view method = "workspace/didChangeWorkspaceFolders";
  struct Params {
    WorkspaceFoldersChange event;
    OCLSP_JSON(event)
  };
};

/// The kind of event is left out: events come late and merged, so only the disk can tell.
struct FileEvent {
  Uri uri;
  OCLSP_JSON(uri)
};

struct DidChangeWatchedFilesNotification {
  static constexpr std::string_view method = "workspace/didChangeWatchedFiles";
  struct Params {
    std::vector<FileEvent> changes;
    OCLSP_JSON(changes)
  };
};

struct DidChangeConfigurationNotification {
  static constexpr std::string_view method = "workspace/didChangeConfiguration";
  struct Params {
    RawJson settings;
    OCLSP_JSON(settings)
  };
};

struct ConfigurationItem {
  std::optional<Uri> scopeUri;
  std::string section;
  OCLSP_JSON(scopeUri, section)
};

struct ConfigurationRequest {
  static constexpr std::string_view method = "workspace/configuration";
  struct Params {
    std::vector<ConfigurationItem> items;
    OCLSP_JSON(items)
  };
  using Result = std::vector<RawJson>;
};

struct Registration {
  std::string id;
  std::string method;
  RawJson registerOptions;
  OCLSP_JSON(id, method, registerOptions)
};

struct RegisterCapabilityRequest {
  static constexpr std::string_view method = "client/registerCapability";
  struct Params {
    std::vector<Registration> registrations;
    OCLSP_JSON(registrations)
  };
  using Result = Nothing;
};

struct ExecuteCommandRequest {
  static constexpr std::string_view method = "workspace/executeCommand";
  struct Params {
    std::string command;
    std::optional<std::vector<RawJson>> arguments;
    OCLSP_JSON(command, arguments)
  };
  using Result = RawJson;
};

}  // namespace oclsp::protocol
