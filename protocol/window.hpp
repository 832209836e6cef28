// Messages and progress that the client shows.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "protocol/basics.hpp"

namespace oclsp::protocol {

struct MessageParams {
  MessageType type = MessageType::Info;
  std::string message;
  OCLSP_JSON(type, message)
};

using ShowMessageNotification = Notification<"window/showMessage", MessageParams>;
using LogMessageNotification = Notification<"window/logMessage", MessageParams>;

struct CreateProgressRequest {
  static constexpr std::string_view method = "window/workDoneProgress/create";
  struct Params {
    std::string token;
    OCLSP_JSON(token)
  };
  using Result = Nothing;
};

struct WorkDoneProgress {
  /// "begin", "report" or "end".
  std::string kind;
  std::optional<std::string> title;
  std::optional<std::string> message;
  std::optional<bool> cancellable;
  std::optional<unsigned> percentage;
  OCLSP_JSON(kind, title, message, cancellable, percentage)
};

using CancelProgressNotification =
    Notification<"window/workDoneProgress/cancel", CreateProgressRequest::Params>;

struct ProgressNotification {
  static constexpr std::string_view method = "$/progress";
  struct Params {
    std::string token;
    WorkDoneProgress value;
    OCLSP_JSON(token, value)
  };
};

}  // namespace oclsp::protocol
