// The editor at the other end: what it can do, how it spells places, and what it is told.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/collect.hpp"
#include "driver/log/log_entry.hpp"
#include "lsp/server/documents.hpp"
#include "lsp/syntax/location.hpp"
#include "protocol/router.hpp"
#include "protocol/synchronization.hpp"

namespace oclsp {

using CommandReply = protocol::Reply<protocol::RawJson>;

class Client {
 public:
  /// `arguments` is the text of a JSON array.
  using CommandHandler = std::function<void(const protocol::RawJson& arguments, const CommandReply& reply)>;

  Client(protocol::Router& router, const Documents& documents, protocol::JsonDocument capabilities);

  protocol::Router& router() const { return router_; }

  /// The client's capability at a path such as "workspace.codeLens.refreshSupport".
  protocol::JsonView capability(std::string_view path) const { return capabilities_.root().at(path); }
  bool supports(std::string_view path) const { return capability(path).isTrue(); }
  /// Whether the array at `path` holds the string `value`.
  bool lists(std::string_view path, std::string_view value) const;
  /// Gives Markdown if the formats at a path such as "textDocument.hover.contentFormat" allow it, and
  /// otherwise plain text.
  protocol::MarkupContent markup(std::string_view formatsPath, std::string markdown) const;

  /// Sets one of the server's capabilities to JSON text. It counts only until `initialize` is answered.
  void advertise(const std::string& capability, std::string json = "true");
  protocol::RawJson advertised() const { return protocol::toJson(advertised_); }
  /// Serves and advertises a command of `workspace/executeCommand`.
  void addCommand(const std::string& name, CommandHandler handler);

  SourceId sourceOf(const protocol::Uri& uri) const { return documents_.sourceOf(uri); }
  protocol::Uri uriOf(const SourceId& source) const { return documents_.uriOf(source); }
  bool hasOpen(const SourceId& source) const { return !documents_.showing(source.document()).empty(); }

  /// The unit of columns that was agreed with the client.
  ColumnUnit columnUnit() const { return columnUnit_; }
  /// Both clamp to the text.
  size_t offsetOf(const Text& text, protocol::Position at) const { return offsetIn(text, at, columnUnit_); }
  Span spanOf(const Text& text, protocol::Range range) const { return spanIn(text, range, columnUnit_); }
  protocol::Position positionOf(const Text& text, size_t offset) const {
    return protocol::positionIn(text, offset, columnUnit_);
  }
  protocol::Range rangeOf(const Text& text, Span span) const {
    return {positionOf(text, span.begin), positionOf(text, span.end)};
  }
  protocol::Range rangeOf(const Location& location) const { return rangeOf(*location.text, location.span); }
  protocol::Location locationOf(const Location& at) const { return {uriOf(at.source), rangeOf(at)}; }

  /// Does nothing if the client cannot.
  void showDocument(const protocol::Uri& uri, std::optional<protocol::Range> selection = {}) const;
  void showMessage(Severity severity, const std::string& message) const;

 private:
  protocol::Router& router_;
  const Documents& documents_;
  protocol::JsonDocument capabilities_;
  ColumnUnit columnUnit_ = ColumnUnit::Utf16;
  std::map<std::string, protocol::RawJson> advertised_;
  std::map<std::string, CommandHandler> commands_;
};

}  // namespace oclsp
