// Starting and ending a session. The router itself answers `shutdown`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/workspace.hpp"

namespace oclsp::protocol {

struct ServerInfo {
  std::string name;
  std::string version;
  OCLSP_JSON(name, version)
};

struct InitializeRequest {
  static constexpr std::string_view method = "initialize";
  struct Params {
    std::optional<int32_t> processId;
    std::optional<std::string> rootPath;
    std::optional<Uri> rootUri;
    std::optional<std::vector<WorkspaceFolder>> workspaceFolders;
    RawJson capabilities;
    RawJson initializationOptions;
    RawJson clientInfo;
    OCLSP_JSON(processId, rootPath, rootUri, workspaceFolders, capabilities, initializationOptions,
               clientInfo)
  };
  struct Result {
    RawJson capabilities;
    ServerInfo serverInfo;
    OCLSP_JSON(capabilities, serverInfo)
  };
};

using InitializedNotification = Notification<"initialized", Nothing>;
using ExitNotification = Notification<"exit", Nothing>;

}  // namespace oclsp::protocol
