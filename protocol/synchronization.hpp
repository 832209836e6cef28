// The text of open documents, and their diagnostics.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "protocol/basics.hpp"

namespace oclsp::protocol {

struct TextDocumentItem {
  Uri uri;
  std::optional<std::string> languageId;
  std::optional<int64_t> version;
  std::string text;
  OCLSP_JSON(uri, languageId, version, text)
};

struct VersionedTextDocumentIdentifier {
  Uri uri;
  std::optional<int64_t> version;
  OCLSP_JSON(uri, version)
};

struct ContentChange {
  /// Empty for the whole text.
  std::optional<Range> range;
  std::string text;
  OCLSP_JSON(range, text)
};

struct DidOpenNotification {
  static constexpr std::string_view method = "textDocument/didOpen";
  struct Params {
    TextDocumentItem textDocument;
    OCLSP_JSON(textDocument)
  };
};

struct DidChangeNotification {
  static constexpr std::string_view method = "textDocument/didChange";
  struct Params {
    VersionedTextDocumentIdentifier textDocument;
    std::vector<ContentChange> contentChanges;
    OCLSP_JSON(textDocument, contentChanges)
  };
};

using DidSaveNotification = Notification<"textDocument/didSave", TextDocumentParams>;
using DidCloseNotification = Notification<"textDocument/didClose", TextDocumentParams>;

struct PublishDiagnosticsNotification {
  static constexpr std::string_view method = "textDocument/publishDiagnostics";
  struct Params {
    Uri uri;
    std::optional<int64_t> version;
    std::vector<Diagnostic> diagnostics;
    OCLSP_JSON(uri, version, diagnostics)
  };
};

/// A position outside the text is clamped to it, and a range that runs backwards is turned round.
size_t offsetIn(const Text& text, Position position, ColumnUnit unit);
Span spanIn(const Text& text, Range range, ColumnUnit unit);
Position positionIn(const Text& text, size_t offset, ColumnUnit unit);

/// Applies each change to the result of the one before.
TextPtr applyChanges(TextPtr text, std::vector<ContentChange> changes, ColumnUnit unit);

}  // namespace oclsp::protocol
