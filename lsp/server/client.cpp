#include "lsp/server/client.hpp"

#include <algorithm>
#include <utility>

#include "base/strings.hpp"
#include "protocol/markup.hpp"
#include "protocol/window.hpp"
#include "protocol/workspace.hpp"

namespace oclsp {
namespace {

struct ShowDocumentRequest {
  static constexpr std::string_view method = "window/showDocument";
  struct Params {
    protocol::Uri uri;
    bool takeFocus = true;
    std::optional<protocol::Range> selection;
    OCLSP_JSON(uri, takeFocus, selection)
  };
  using Result = protocol::Nothing;
};

struct PositionEncoding {
  const char* name;
  ColumnUnit unit;
};

/// Every client has the first.
constexpr PositionEncoding encodings[] = {
    {"utf-16", ColumnUnit::Utf16}, {"utf-8", ColumnUnit::Byte}, {"utf-32", ColumnUnit::CodePoint}};

/// The client lists them in the order that it prefers.
PositionEncoding chooseEncoding(protocol::JsonView offered) {
  if (!offered.isArray()) return encodings[0];
  for (const protocol::JsonView name : offered.elements()) {
    for (const PositionEncoding& encoding : encodings) {
      if (name.isString() && name.asString() == encoding.name) return encoding;
    }
  }
  return encodings[0];
}

struct ExecuteCommandOptions {
  std::vector<std::string> commands;
  OCLSP_JSON(commands)
};

}  // namespace

Client::Client(protocol::Router& router, const Documents& documents, protocol::JsonDocument capabilities)
    : router_(router), documents_(documents), capabilities_(std::move(capabilities)) {
  const PositionEncoding encoding = chooseEncoding(capability("general.positionEncodings"));
  columnUnit_ = encoding.unit;
  advertise("positionEncoding", protocol::toJson(encoding.name).text);

  router_.on<protocol::ExecuteCommandRequest>([this](const auto& params, const CommandReply& reply) {
    const auto found = commands_.find(params.command);
    if (found == commands_.end())
      return reply.fail(protocol::ErrorCode::InvalidParams, "Unknown command " + params.command);
    found->second(params.arguments ? protocol::toJson(*params.arguments) : protocol::RawJson{"[]"}, reply);
  });
}

bool Client::lists(std::string_view path, std::string_view value) const {
  const protocol::JsonView list = capability(path);
  return list.isArray() && std::ranges::any_of(list.elements(), [value](protocol::JsonView element) {
           return element.isString() && element.asString() == value;
         });
}

protocol::MarkupContent Client::markup(std::string_view formatsPath, std::string markdown) const {
  markdown = printable(markdown);
  // The client names the format that it prefers first.
  const std::string formats = capability(formatsPath).text();
  if (formats.find(R"("markdown")") < formats.find(R"("plaintext")"))
    return {"markdown", std::move(markdown)};
  return {"plaintext", protocol::plainTextOf(markdown)};
}

void Client::advertise(const std::string& capability, std::string json) {
  advertised_[capability] = {std::move(json)};
}

void Client::addCommand(const std::string& name, CommandHandler handler) {
  commands_[name] = std::move(handler);
  ExecuteCommandOptions options;
  for (const auto& command : commands_) options.commands.push_back(command.first);
  advertise("executeCommandProvider", protocol::toJson(options).text);
}

void Client::showDocument(const protocol::Uri& uri, std::optional<protocol::Range> selection) const {
  if (supports("window.showDocument.support")) router().request<ShowDocumentRequest>({uri, true, selection});
}

void Client::showMessage(Severity severity, const std::string& message) const {
  using enum protocol::MessageType;
  const auto type = severity == Severity::Error ? Error : severity == Severity::Warning ? Warning : Info;
  // VS Code makes a link of [text](target) here, also of one that runs a command.
  router_.notify<protocol::ShowMessageNotification>({type, replaceAll(printable(message), "](", "] (")});
}

}  // namespace oclsp
