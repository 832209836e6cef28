#include "lsp/server/publisher.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/check/limits/limit_checks.hpp"
#include "lsp/ide/devices/short_label.hpp"
#include "lsp/workspace/project.hpp"
#include "protocol/synchronization.hpp"

namespace oclsp {
namespace {

using protocol::DiagnosticTag;
using Publication = protocol::PublishDiagnosticsNotification;

protocol::DiagnosticSeverity severityOf(const Diagnostic& diagnostic) {
  const Severity severity = diagnostic.severity;
  if (diagnostic.code == spillCode) return protocol::DiagnosticSeverity::Hint;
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

bool clientShows(const Client& client, DiagnosticTag tag) {
  const auto tags = client.capability("textDocument.publishDiagnostics.tagSupport.valueSet");
  const std::string wanted = protocol::toJson(tag).text;
  return tags.isArray() && std::ranges::count(tags.elements(), wanted, &protocol::JsonView::text) > 0;
}

std::string noteAsLine(const Note& note) {
  if (!note.location) return "\nnote: " + note.message;
  const LineColumn at = note.location->text->positionOf(note.location->span.begin, ColumnUnit::CodePoint);
  return fmt::format("\n{}:{}:{}: note: {}", note.location->source.name(), at.line + 1, at.column + 1,
                     note.message);
}

/// An editor has one row for a message, which the whole name of a device would fill.
std::string withShortLabels(std::string message, std::vector<DevicePtr> devices) {
  // One driver's name for a processor may be a part of another's.
  std::ranges::sort(devices, std::greater(), [](const DevicePtr& device) { return device->label().size(); });
  for (const DevicePtr& device : devices) message = replaceAll(message, device->label(), shortLabel(*device));
  return message;
}

}  // namespace

protocol::Diagnostic toProtocol(const Client& client, const Diagnostic& diagnostic,
                                std::vector<DevicePtr> inUse) {
  protocol::Diagnostic converted{.range = client.rangeOf(diagnostic.location),
                                 .severity = severityOf(diagnostic),
                                 .source = "oclsp",
                                 .message = diagnostic.message};
  if (!diagnostic.code.empty()) converted.code = protocol::toJson(diagnostic.code);
  if (const auto tag = tagOf(diagnostic); tag && clientShows(client, *tag))
    converted.tags = std::vector{*tag};
  if (!diagnostic.scope.empty()) {
    // Editors show only the first line beside the code.
    const size_t endOfLine = std::min(converted.message.find('\n'), converted.message.size());
    converted.message.insert(endOfLine, fmt::format(" [{}]", diagnostic.scope));
  }
  const bool showsRelated = client.supports("textDocument.publishDiagnostics.relatedInformation");
  std::vector<protocol::DiagnosticRelatedInformation> related;
  for (const Note& note : diagnostic.notes) {
    if (note.location && showsRelated) {
      related.push_back({client.locationOf(*note.location), printable(note.message)});
    } else {
      converted.message += noteAsLine(note);
    }
  }
  std::ranges::copy(diagnostic.devices, std::back_inserter(inUse));
  converted.message = printable(withShortLabels(converted.message, std::move(inUse)));
  if (!related.empty()) converted.relatedInformation = std::move(related);
  return converted;
}

void Publisher::publish(const SourceId& source, const std::vector<Diagnostic>& diagnostics) {
  const std::vector<const Document*> open = documents_.showing(source);
  std::map<protocol::Uri, std::optional<int64_t>> versions;
  if (open.empty()) versions[client_.uriOf(source)];
  for (const Document* document : open) {
    // Of two documents on one file, only that which was edited last has been checked.
    if (open.size() == 1 || sameText(document->text, project_.textOf(source))) {
      versions[document->uri] = document->version;
    }
  }

  // Clearing comes first, because the client may take an old and a new spelling for the same URI.
  if (const auto before = shown_.extract(source)) {
    for (const protocol::Uri& uri : before.mapped()) {
      if (!versions.contains(uri)) client_.router().notify<Publication>({uri});
    }
  }
  Publication::Params params;
  for (const Diagnostic& diagnostic : diagnostics)
    params.diagnostics.push_back(toProtocol(client_, diagnostic, checks_.devicesFor(source)));
  for (const auto& [uri, version] : versions) {
    params.uri = uri;
    params.version = version;
    client_.router().notify<Publication>(params);
    if (!diagnostics.empty()) shown_[source].insert(uri);
  }
}

}  // namespace oclsp
