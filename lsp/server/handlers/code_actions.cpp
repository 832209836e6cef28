// Offers changes to the source, or to oclsp.json, that would cure the diagnostics on the selected lines,
// and on a struct its twin for the host.
#include <algorithm>
#include <utility>
#include <variant>

#include "base/os/file_writing.hpp"
#include "base/os/files.hpp"
#include "base/strings.hpp"
#include "lsp/ide/fixes/fixes.hpp"
#include "lsp/ide/host_twin.hpp"
#include "lsp/ide/inferred_builds.hpp"
#include "lsp/server/handlers/handlers.hpp"
#include "lsp/server/publisher.hpp"

namespace oclsp {
namespace {

using protocol::RawJson;

constexpr const char* quickFixKind = "quickfix";
constexpr const char* sourceKind = "source";
constexpr const char* refactorKind = "refactor";
constexpr const char* copyCommand = "oclsp.copyText";
constexpr const char* recordCommand = "oclsp.explainRecording";
constexpr const char* reviewCommand = "oclsp.reviewSettings";
constexpr const char* applyCommand = "oclsp.applyFix";

struct CreateFile {
  std::string kind = "create";
  protocol::Uri uri;
  OCLSP_JSON(kind, uri)
};

struct AnyVersionOfDocument {
  protocol::Uri uri;
  protocol::Nothing version;
  OCLSP_JSON(uri, version)
};

struct TextDocumentEdit {
  AnyVersionOfDocument textDocument;
  std::vector<protocol::TextEdit> edits;
  OCLSP_JSON(textDocument, edits)
};

struct CreatingEdit {
  std::vector<std::variant<CreateFile, TextDocumentEdit>> documentChanges;
  OCLSP_JSON(documentChanges)
};

struct CodeAction {
  std::string title;
  std::string kind = quickFixKind;
  std::vector<protocol::Diagnostic> diagnostics;
  bool isPreferred = false;
  std::optional<RawJson> edit;
  std::optional<protocol::Command> command;
  OCLSP_JSON(title, kind, diagnostics, isPreferred, edit, command)
};

/// The argument of `applyCommand`.
struct FixToApply {
  RawJson edit;
  /// The oclsp.json that it edits, for a diagnostic in another file.
  std::optional<protocol::Uri> settings;
  OCLSP_JSON(edit, settings)
};

struct Offer {
  CodeAction action;
  FixToApply fix;
  /// The client cannot create the file that it edits.
  bool needsFile = false;
};

struct ApplyEditRequest {
  static constexpr std::string_view method = "workspace/applyEdit";
  struct Params {
    RawJson edit;
    OCLSP_JSON(edit)
  };
  struct Result {
    bool applied = false;
    OCLSP_JSON(applied)
  };
};

struct CodeActionContext {
  std::optional<std::vector<std::string>> only;
  OCLSP_JSON(only)
};

struct CodeActionRequest {
  static constexpr std::string_view method = "textDocument/codeAction";
  struct Params {
    protocol::TextDocumentIdentifier textDocument;
    protocol::Range range;
    std::optional<CodeActionContext> context;
    OCLSP_JSON(textDocument, range, context)
  };
  using Result = std::vector<std::variant<CodeAction, protocol::Command>>;
};

bool createsFiles(const Client& client) {
  return client.lists("workspace.workspaceEdit.resourceOperations", "create");
}

RawJson workspaceEditOf(const Client& client, const ide::Fix& fix) {
  const protocol::Uri uri = client.uriOf(fix.source);
  const auto edits = collect(fix.edits, [&](const ide::Edit& edit) {
    return protocol::TextEdit{fix.text ? client.rangeOf(*fix.text, edit.span) : protocol::Range{}, edit.text};
  });
  if (!fix.text && createsFiles(client)) {
    return protocol::toJson(CreatingEdit{{CreateFile{.uri = uri}, TextDocumentEdit{{uri}, edits}}});
  }
  return protocol::toJson(protocol::WorkspaceEdit{{{uri, edits}}});
}

/// Diagnostics that have one cure share its action.
CodeAction& addOffer(const Client& client, const SourceId& source, const ide::Fix& fix,
                     std::vector<Offer>& offers) {
  const RawJson edit = workspaceEditOf(client, fix);
  auto offer =
      std::ranges::find_if(offers, [&](const Offer& other) { return other.fix.edit.text == edit.text; });
  if (offer == offers.end()) {
    offer = offers.insert(
        offer,
        {{.title = fix.title, .isPreferred = fix.preferred}, {edit}, !fix.text && !createsFiles(client)});
    if (fix.source != source) offer->fix.settings = client.uriOf(fix.source);
  }
  return offer->action;
}

/// An edit goes with its action where the client can take it so, and otherwise through a command.
CodeActionRequest::Result resultOf(const Client& client, std::vector<Offer> offers) {
  const bool takesActions = client.capability("textDocument.codeAction.codeActionLiteralSupport").isObject();
  CodeActionRequest::Result result;
  for (auto& [action, fix, needsFile] : offers) {
    if (action.command) {
      // It edits nothing.
    } else if (takesActions && !needsFile) {
      action.edit = fix.edit;
      if (fix.settings)
        action.command = {"Review the settings", reviewCommand, std::vector{protocol::toJson(*fix.settings)}};
    } else if (client.supports("workspace.applyEdit")) {
      action.command = {action.title, applyCommand, std::vector{protocol::toJson(fix)}};
    } else {
      continue;
    }
    if (takesActions) {
      result.emplace_back(std::move(action));
    } else {
      result.emplace_back(*action.command);
    }
  }
  return result;
}

bool wants(const std::optional<CodeActionContext>& context, std::string_view wanted) {
  return !context || !context->only || std::ranges::any_of(*context->only, [&](const std::string& kind) {
    return kind.empty() || kind == wanted;
  });
}

std::vector<Offer> offersFor(const Client& client, Project& project, LiveChecks& checks,
                             const CodeActionRequest::Params& params) {
  const SourceId source = client.sourceOf(params.textDocument.uri);
  const std::vector<Diagnostic> diagnostics =
      wants(params.context, quickFixKind) ? checks.diagnosticsFor(source) : std::vector<Diagnostic>();
  const std::optional<ide::Fix> entry =
      ide::inferredAmong(checks.programsFor(source)).empty() ? std::nullopt : ide::entryFix(source, project);
  std::vector<Offer> offers;
  for (const Diagnostic& diagnostic : diagnostics) {
    const protocol::Range range = client.rangeOf(diagnostic.location);
    if (range.end.line < params.range.start.line || range.start.line > params.range.end.line) continue;
    std::vector<ide::Fix> fixes = ide::fixesFor(diagnostic, diagnostics, project);
    const bool needsHost =
        diagnostic.kind == DiagnosticKind::NotChecked && contains(diagnostic.message, "`oclsp record`");
    if (needsHost && entry) fixes.push_back(*entry);
    const protocol::Diagnostic shown = toProtocol(client, diagnostic, checks.devicesFor(source));
    for (const ide::Fix& fix : fixes)
      addOffer(client, diagnostic.location.source, fix, offers).diagnostics.push_back(shown);
    const std::string title = "Record how the host builds this file";
    if (needsHost &&
        std::ranges::none_of(offers, [&](const Offer& other) { return other.action.title == title; }))
      offers.push_back(
          {{.title = title, .diagnostics = {shown}, .command = protocol::Command{title, recordCommand}}});
  }
  if (entry && wants(params.context, sourceKind)) {
    CodeAction& action = addOffer(client, source, *entry, offers);
    if (action.diagnostics.empty()) action.kind = sourceKind;
  }
  return offers;
}

void addTwins(const analysis::Records& records, std::vector<Offer>& offers) {
  if (records.all.empty()) return;
  for (const auto& [form, text] : {std::pair("a C struct", ide::twinInC(records)),
                                   std::pair("a NumPy dtype", ide::twinInNumPy(records))}) {
    const std::string title = "Copy '" + records.all.back().name + "' for the host as " + form;
    offers.push_back(
        {{.title = title,
          .kind = refactorKind,
          .command = protocol::Command{title, copyCommand, std::vector{protocol::toJson(text)}}}});
  }
}

/// LSP has no clipboard. An editor that has one takes this command itself.
void showTextToCopy(const Client& client, const RawJson& arguments, const CommandReply& reply) {
  const auto texts = protocol::fromJson<std::vector<std::string>>(arguments);
  if (texts.size() != 1) return reply.fail(protocol::ErrorCode::InvalidParams, "Give the text to copy.");
  client.showMessage(Severity::Information, texts.front());
  reply({});
}

/// Editors apply an edit to a buffer that may not even be shown, and settings count only once they are saved.
void askForReview(const Client& client, const protocol::Uri& settings) {
  client.showDocument(settings);
  client.showMessage(Severity::Information,
                     "Check that oclsp.json now says what the host program does, and save it.");
}

void reviewSettings(const Client& client, const RawJson& arguments, const CommandReply& reply) {
  const auto uris = protocol::fromJson<std::vector<protocol::Uri>>(arguments);
  if (uris.size() != 1) return reply.fail(protocol::ErrorCode::InvalidParams, "Give the URI of oclsp.json.");
  askForReview(client, uris.front());
  reply({});
}

/// Makes an empty file, unless there is one.
bool provideSettingsFile(const Path& path) {
  if (!isSettingsFile(path)) return false;
  createFile(path);
  return isRegularFile(path);
}

void applyFix(const Client& client, const RawJson& arguments, const CommandReply& reply) {
  const auto fixes = protocol::fromJson<std::vector<FixToApply>>(arguments);
  if (fixes.size() != 1)
    return reply.fail(protocol::ErrorCode::InvalidParams, "Give the argument of a quick fix.");
  const std::optional<protocol::Uri> settings = fixes.front().settings;
  if (settings && !createsFiles(client) && !provideSettingsFile(client.sourceOf(*settings).file())) {
    return reply.fail(protocol::ErrorCode::RequestFailed,
                      client.sourceOf(*settings).spelling() + " could not be created.");
  }
  client.router().request<ApplyEditRequest>({fixes.front().edit}, [&client, settings](const auto& result) {
    if (settings && result && result->applied) askForReview(client, *settings);
  });
  reply({});
}

}  // namespace

void serveCodeActions(Client& client, SourceRequests& requests, analysis::Analysis& analysis,
                      Project& project, LiveChecks& checks) {
  client.advertise("codeActionProvider", R"({"codeActionKinds":["quickfix","source","refactor"]})");
  client.router().on<CodeActionRequest>([&](const auto& params, const auto& reply) {
    const auto answer = [&, params, reply](const analysis::Records& records) {
      std::vector<Offer> offers = offersFor(client, project, checks, params);
      addTwins(records, offers);
      reply(resultOf(client, std::move(offers)));
    };
    if (!wants(params.context, refactorKind)) return answer({});
    requests.withCursor(
        params.textDocument.uri, params.range.start, OnLaunch::Nothing, reply,
        [&analysis, answer, reply](const ide::Cursor& cursor) {
          const std::optional<size_t> record = cursor.file ? ide::recordAround(cursor) : std::nullopt;
          record ? reply.keep(analysis.recordsAt(cursor.source(), *record, answer)) : answer({});
        });
  });
  client.addCommand(copyCommand, std::bind_front(showTextToCopy, std::cref(client)));
  client.addCommand(reviewCommand, std::bind_front(reviewSettings, std::cref(client)));
  // Only the user knows how the host is run. An editor that can ask for that takes this command itself.
  client.addCommand(recordCommand, [&client](const RawJson&, const CommandReply& reply) {
    client.showMessage(
        Severity::Information,
        "In a terminal in the project's folder, run `oclsp record -- ` with the command that starts your "
        "program. What it builds is written to oclsp.recorded.json, and used from then on.");
    reply({});
  });
  client.addCommand(applyCommand, std::bind_front(applyFix, std::cref(client)));
}

}  // namespace oclsp
