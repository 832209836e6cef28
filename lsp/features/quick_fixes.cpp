// Offers changes to the source, or to oclsp.json, that would cure the diagnostics on the selected lines.
#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "lsp/assist/fixes.hpp"
#include "lsp/live/live_checks.hpp"
#include "lsp/server/publisher.hpp"
#include "lsp/server/session.hpp"

namespace oclsp {
namespace {

using protocol::RawJson;

constexpr const char* quickFixKind = "quickfix";
constexpr const char* reviewCommand = "oclsp.reviewSettings";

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
  RawJson edit;
  std::optional<protocol::Command> command;
  OCLSP_JSON(title, kind, diagnostics, isPreferred, edit, command)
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
  using Result = std::vector<CodeAction>;
};

struct ShowDocumentRequest {
  static constexpr std::string_view method = "window/showDocument";
  struct Params {
    protocol::Uri uri;
    bool takeFocus = true;
    OCLSP_JSON(uri, takeFocus)
  };
  using Result = protocol::Nothing;
};

RawJson workspaceEditOf(const Session& session, const assist::Fix& fix) {
  const protocol::Uri uri = session.uriOf(fix.path);
  std::vector<protocol::TextEdit> edits;
  edits.reserve(fix.edits.size());
  for (const assist::Edit& edit : fix.edits) {
    edits.push_back({fix.text ? session.rangeOf(*fix.text, edit.span) : protocol::Range{}, edit.text});
  }
  if (!fix.text && session.clientLists("workspace.workspaceEdit.resourceOperations", "create")) {
    return protocol::toJson(CreatingEdit{{CreateFile{.uri = uri}, TextDocumentEdit{{uri}, edits}}});
  }
  return protocol::toJson(protocol::WorkspaceEdit{{{uri, edits}}});
}

/// Diagnostics that have one cure share its action.
void addAction(const Session& session, const Diagnostic& diagnostic, const assist::Fix& fix,
               std::vector<CodeAction>& actions) {
  const RawJson edit = workspaceEditOf(session, fix);
  auto action =
      std::ranges::find_if(actions, [&](const CodeAction& other) { return other.edit.text == edit.text; });
  if (action == actions.end()) {
    action = actions.insert(action, {.title = fix.title, .isPreferred = fix.preferred, .edit = edit});
    if (fix.path != diagnostic.location.path) {
      action->command = {"Review the settings", reviewCommand,
                         std::vector{protocol::toJson(session.uriOf(fix.path))}};
    }
  }
  action->diagnostics.push_back(toProtocol(session, diagnostic));
}

bool wantsQuickFixes(const std::optional<CodeActionContext>& context) {
  return !context || !context->only || std::ranges::any_of(*context->only, [](const std::string& kind) {
    return kind.empty() || kind == quickFixKind;
  });
}

std::vector<CodeAction> actionsFor(const Session& session, const CodeActionRequest::Params& params) {
  const std::string path = session.pathOf(params.textDocument.uri);
  const std::vector<Diagnostic> diagnostics = session.checks().diagnosticsFor(path);
  const SourcePtr file = diagnostics.empty() ? nullptr : session.project().load(path).file;
  if (!file || !wantsQuickFixes(params.context)) return {};

  std::vector<CodeAction> actions;
  for (const Diagnostic& diagnostic : diagnostics) {
    const Location& at = diagnostic.location;
    if (diagnostic.kind == DiagnosticKind::InHeader || !sameText(at.text, file->text())) continue;
    const protocol::Range range = session.rangeOf(*at.text, at.span);
    if (range.end.line < params.range.start.line || range.start.line > params.range.end.line) continue;
    // Editors apply a preferred fix without asking, so there is one at most.
    bool hasPreferred = false;
    for (const auto& fixes :
         {assist::sourceFixes(diagnostic, *file), assist::nameFixes(diagnostic, *file, session.project()),
          assist::settingsFixes(diagnostic, diagnostics, session.project())}) {
      for (assist::Fix fix : fixes) {
        fix.preferred = fix.preferred && !std::exchange(hasPreferred, true);
        addAction(session, diagnostic, fix, actions);
      }
    }
  }
  return actions;
}

/// Editors apply an edit to a buffer that may not even be shown, and settings count only once they are saved.
void review(const Session& session, const RawJson& arguments, const protocol::Reply<RawJson>& reply) {
  const auto uris = protocol::fromJson<std::vector<protocol::Uri>>(arguments);
  if (uris.size() != 1) return reply.fail(protocol::ErrorCode::InvalidParams, "Give the URI of oclsp.json.");
  if (session.clientSupports("window.showDocument.support")) {
    session.router().request<ShowDocumentRequest>({uris.front()});
  }
  session.showMessage(protocol::MessageType::Info,
                      "Check that oclsp.json now says what the host program does, and save it.");
  reply({});
}

void installQuickFixes(Session& session) {
  session.advertise("codeActionProvider", R"({"codeActionKinds":["quickfix"]})");
  session.router().on<CodeActionRequest>(
      [&session](const auto& params, auto reply) { reply(actionsFor(session, params)); });
  session.addCommand(reviewCommand, std::bind_front(review, std::cref(session)));
}

const Registered<Feature> quickFixesFeature({installQuickFixes});

}  // namespace
}  // namespace oclsp
