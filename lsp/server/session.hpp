// What a feature gets from the server. A feature is one file in lsp/features:
//
//   void install(Session& session) {
//     session.advertise("definitionProvider");
//     session.router().on<DefinitionRequest>([&session](const auto& params, auto reply) {
//       const auto cursor = session.cursorAt(params);
//       if (!cursor) return reply({});
//       ...
//     });
//   }
//   const Registered<Feature> feature({install});
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <typeindex>
#include <vector>

#include "base/event_loop.hpp"
#include "base/registry.hpp"
#include "lsp/source/location.hpp"
#include "protocol/basics.hpp"
#include "protocol/router.hpp"

namespace oclsp {

class Devices;
class Documents;
class LiveChecks;
class Project;
class Session;

struct Feature {
  /// Runs while `initialize` is being answered: the client's capabilities are known, and nothing may be sent.
  void (*install)(Session& session);
};

/// A file with its current text.
struct Source {
  std::string path;
  TextPtr text;
};

struct Cursor {
  std::string path;
  TextPtr text;
  size_t offset = 0;
};

enum class DocumentEvent { Opened, Edited, Saved, Closed };

/// Everything here runs on the loop.
class Session {
 public:
  struct Parts {
    EventLoop& loop;
    protocol::Router& router;
    Project& project;
    Devices& devices;
    LiveChecks& checks;
    Documents& documents;
  };

  Session(Parts parts, protocol::JsonDocument clientCapabilities);
  ~Session();

  EventLoop& loop() const { return parts_.loop; }
  protocol::Router& router() const { return parts_.router; }
  Project& project() const { return parts_.project; }
  Devices& devices() const { return parts_.devices; }
  LiveChecks& checks() const { return parts_.checks; }

  /// The session's one `Service`, made on first use as `Service(session)`. Services are destroyed newest
  /// first, before anything that the session gives access to.
  template <typename Service>
  Service& service() {
    const auto make = [](Session& session) -> std::shared_ptr<void> {
      return std::make_shared<Service>(session);
    };
    return *static_cast<Service*>(findService(typeid(Service), make));
  }

  /// Whether the client's capability at a path such as "workspace.codeLens.refreshSupport" is true.
  bool clientSupports(std::string_view path) const;
  /// Whether the array at `path` holds the string `value`.
  bool clientLists(std::string_view path, std::string_view value) const;
  protocol::JsonView clientCapability(std::string_view path) const;
  /// As Markdown if the formats at a path such as "textDocument.hover.contentFormat" allow, else as plain
  /// text.
  protocol::MarkupContent markup(std::string_view formatsPath, std::string markdown) const;
  /// Sets one of the server's capabilities to JSON text. Only while features are installed.
  void advertise(const std::string& capability, std::string json = "true");
  /// What has been advertised, as one object.
  protocol::RawJson capabilities() const;

  /// Empty for host code and for a file that cannot be read: features give an empty answer then.
  std::optional<Source> sourceOf(const protocol::Uri& uri) const;
  std::optional<Cursor> cursorAt(const protocol::Uri& uri, protocol::Position position) const;
  std::optional<Cursor> cursorAt(const protocol::TextDocumentPositionParams& params) const;

  /// The canonical path, or for a buffer that has no file its URI.
  std::string pathOf(const protocol::Uri& uri) const;
  /// In the client's own spelling, where that is known.
  protocol::Uri uriOf(const std::string& path) const;
  /// Empty unless the file is open.
  std::optional<int64_t> versionOf(const std::string& path) const;
  /// The unit of columns that was agreed with the client.
  ColumnUnit columnUnit() const;
  /// Both clamp to the text.
  size_t offsetOf(const Text& text, protocol::Position position) const;
  Span spanOf(const Text& text, protocol::Range range) const;
  protocol::Position positionOf(const Text& text, size_t offset) const;
  protocol::Range rangeOf(const Text& text, Span span) const;
  protocol::Location locationOf(const Location& location) const;

  void showMessage(protocol::MessageType type, const std::string& message) const;

  /// `arguments` is the text of a JSON array.
  using CommandHandler =
      std::function<void(const protocol::RawJson& arguments, protocol::Reply<protocol::RawJson> reply)>;
  /// Adds a command for `workspace/executeCommand`. Only while features are installed.
  void addCommand(const std::string& name, CommandHandler handler);

  /// Listeners are called after the project and the live checks have been told, for host code too.
  void onDocument(std::function<void(DocumentEvent, const std::string& path)> listener);
  /// The figures of `LiveChecks::kernelsIn` have changed.
  void onKernelsChanged(std::function<void()> listener);
  /// The roots, the editor's settings or files on disk have changed.
  void onWorkspaceChanged(std::function<void()> listener);

  /// The server calls these three to tell the listeners.
  void documentChanged(DocumentEvent event, const std::string& path) const;
  void kernelsChanged() const;
  void workspaceChanged() const;

 private:
  void* findService(std::type_index type, std::shared_ptr<void> (*make)(Session&));

  struct State;
  Parts parts_;
  std::unique_ptr<State> state_;
};

}  // namespace oclsp
