// The structures that many methods share. Names and fields are those of LSP 3.17.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "protocol/json_mapping.hpp"
#include "protocol/uri.hpp"

namespace oclsp::protocol {

template <size_t Size>
struct MethodName {
  constexpr MethodName(const char (&given)[Size]) { std::ranges::copy(given, text); }
  char text[Size]{};
};

/// These two declare a method for the router. A struct with the same members serves as well.
template <MethodName Name, typename MethodParams>
struct Notification {
  static constexpr std::string_view method = Name.text;
  using Params = MethodParams;
};

template <MethodName Name, typename MethodParams, typename MethodResult>
struct Request : Notification<Name, MethodParams> {
  using Result = MethodResult;
};

/// Signed, because clients do send -1, and clamping it keeps a document in step where refusing would not.
struct Position {
  int64_t line = 0;
  int64_t character = 0;

  auto operator<=>(const Position&) const = default;
  OCLSP_JSON(line, character)
};

struct Range {
  Position start;
  Position end;

  auto operator<=>(const Range&) const = default;
  OCLSP_JSON(start, end)
};

struct Location {
  Uri uri;
  Range range;

  auto operator<=>(const Location&) const = default;
  OCLSP_JSON(uri, range)
};

struct TextEdit {
  Range range;
  std::string newText;
  OCLSP_JSON(range, newText)
};

struct WorkspaceEdit {
  std::map<Uri, std::vector<TextEdit>> changes;
  OCLSP_JSON(changes)
};

struct MarkupContent {
  /// "markdown" or "plaintext".
  std::string kind;
  std::string value;
  OCLSP_JSON(kind, value)
};

struct Command {
  std::string title;
  std::string command;
  std::optional<std::vector<RawJson>> arguments;
  OCLSP_JSON(title, command, arguments)
};

enum class DiagnosticSeverity { Error = 1, Warning, Information, Hint };
enum class DiagnosticTag { Unnecessary = 1, Deprecated };

struct DiagnosticRelatedInformation {
  Location location;
  std::string message;
  OCLSP_JSON(location, message)
};

struct Diagnostic {
  Range range;
  std::optional<DiagnosticSeverity> severity;
  /// A string or a number.
  std::optional<RawJson> code;
  std::optional<std::string> source;
  std::string message;
  std::optional<std::vector<DiagnosticTag>> tags;
  std::optional<std::vector<DiagnosticRelatedInformation>> relatedInformation;
  OCLSP_JSON(range, severity, code, source, message, tags, relatedInformation)
};

enum class MessageType { Error = 1, Warning, Info, Log };

struct TextDocumentIdentifier {
  Uri uri;
  OCLSP_JSON(uri)
};

struct TextDocumentParams {
  TextDocumentIdentifier textDocument;
  OCLSP_JSON(textDocument)
};

struct TextDocumentPositionParams {
  TextDocumentIdentifier textDocument;
  Position position;
  OCLSP_JSON(textDocument, position)
};

struct TextDocumentRangeParams {
  TextDocumentIdentifier textDocument;
  Range range;
  OCLSP_JSON(textDocument, range)
};

}  // namespace oclsp::protocol
