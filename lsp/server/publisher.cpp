#include "lsp/server/publisher.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>

#include <fmt/core.h>

#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/insight/device_table.hpp"
#include "lsp/live/live_checks.hpp"
#include "lsp/project/project.hpp"
#include "lsp/server/documents.hpp"
#include "protocol/synchronization.hpp"

namespace oclsp {
namespace {

using protocol::DiagnosticTag;
using Publication = protocol::PublishDiagnosticsNotification;

protocol::DiagnosticSeverity severityOf(Severity severity) {
  if (severity == Severity::Error) return protocol::DiagnosticSeverity::Error;
  return severity == Severity::Warning ? protocol::DiagnosticSeverity::Warning
                                       : protocol::DiagnosticSeverity::Information;
}

/// Drivers often leave out the warning's flag, so the message counts too.
std::optional<DiagnosticTag> tagOf(const Diagnostic& diagnostic) {
  const std::string& message = diagnostic.message;
  if (diagnostic.kind != DiagnosticKind::Compile) return std::nullopt;
  if (diagnostic.code == "-Wdeprecated-declarations" || contains(message, "' is deprecated")) {
    return DiagnosticTag::Deprecated;
  }
  // "expression result unused" is not among these: such code may well be needed.
  const bool unused = message.starts_with("unused ") || message.ends_with("set but not used") ||
                      contains(message, "was declared but never referenced");
  return unused ? std::optional(DiagnosticTag::Unnecessary) : std::nullopt;
}

bool clientShows(const Session& session, DiagnosticTag tag) {
  const auto tags = session.clientCapability("textDocument.publishDiagnostics.tagSupport.valueSet");
  const std::string wanted = protocol::toJson(tag).text;
  return tags.isArray() && std::ranges::count(tags.elements(), wanted, &protocol::JsonView::text) > 0;
}

std::string noteAsLine(const Note& note) {
  if (!note.location) return "\nnote: " + note.message;
  const LineColumn at = note.location->text->positionOf(note.location->span.begin, ColumnUnit::CodePoint);
  return fmt::format("\n{}:{}:{}: note: {}", fileNameOf(note.location->path), at.line + 1, at.column + 1,
                     note.message);
}

/// An editor has one row for a message, which the whole name of a device would fill.
std::string withShortLabels(const Session& session, const Diagnostic& diagnostic, std::string message) {
  std::vector<DevicePtr> devices = session.checks().devicesFor(diagnostic.location.path);
  std::ranges::copy(diagnostic.devices, std::back_inserter(devices));
  // One driver's name for a processor may be a part of another's.
  std::ranges::sort(devices, std::greater(), [](const DevicePtr& device) { return device->label().size(); });
  for (const DevicePtr& device : devices) message = replaceAll(message, device->label(), shortLabel(*device));
  return message;
}

}  // namespace

protocol::Diagnostic toProtocol(const Session& session, const Diagnostic& diagnostic) {
  protocol::Diagnostic converted{
      .range = session.rangeOf(*diagnostic.location.text, diagnostic.location.span),
      .severity = severityOf(diagnostic.severity),
      .source = "oclsp",
      .message = diagnostic.message};
  if (!diagnostic.code.empty()) converted.code = protocol::toJson(diagnostic.code);
  if (const auto tag = tagOf(diagnostic); tag && clientShows(session, *tag))
    converted.tags = std::vector{*tag};
  if (!diagnostic.scope.empty()) {
    // Editors show only the first line beside the code.
    const size_t endOfLine = std::min(converted.message.find('\n'), converted.message.size());
    converted.message.insert(endOfLine, fmt::format(" [{}]", diagnostic.scope));
  }
  const bool showsRelated = session.clientSupports("textDocument.publishDiagnostics.relatedInformation");
  std::vector<protocol::DiagnosticRelatedInformation> related;
  for (const Note& note : diagnostic.notes) {
    if (note.location && showsRelated) {
      related.push_back({session.locationOf(*note.location), printable(note.message)});
    } else {
      converted.message += noteAsLine(note);
    }
  }
  converted.message = printable(withShortLabels(session, diagnostic, converted.message));
  if (!related.empty()) converted.relatedInformation = std::move(related);
  return converted;
}

void Publisher::publish(const std::string& path, const std::vector<Diagnostic>& diagnostics) {
  const std::vector<const Document*> open = documents_.showing(path);
  std::map<protocol::Uri, std::optional<int64_t>> versions;
  if (open.empty()) versions[session_.uriOf(path)];
  for (const Document* document : open) {
    // Of two documents on one file, only that which was edited last has been checked.
    if (open.size() == 1 || sameText(document->text, session_.project().textOf(path))) {
      versions[document->uri] = document->version;
    }
  }

  // Clearing comes first, because the client may take an old and a new spelling for the same URI.
  if (const auto before = shown_.extract(path)) {
    for (const protocol::Uri& uri : before.mapped()) {
      if (!versions.contains(uri)) session_.router().notify<Publication>({uri});
    }
  }
  Publication::Params params;
  for (const Diagnostic& diagnostic : diagnostics)
    params.diagnostics.push_back(toProtocol(session_, diagnostic));
  for (const auto& [uri, version] : versions) {
    params.uri = uri;
    params.version = version;
    session_.router().notify<Publication>(params);
    if (!diagnostics.empty()) shown_[path].insert(uri);
  }
}

}  // namespace oclsp
