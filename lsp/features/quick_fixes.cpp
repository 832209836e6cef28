// Offers changes to the source, or to oclsp.json, that would cure the diagnostics on the selected lines.
#include <algorithm>
#include <cstdio>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "base/files.hpp"
#include "base/paths.hpp"
#include "lsp/assist/fixes.hpp"
#include "lsp/live/live_checks.hpp"
#include "lsp/project/project.hpp"
#include "lsp/server/publisher.hpp"
#include "lsp/server/session.hpp"

namespace oclsp {
namespace {

using protocol::RawJson;

constexpr const char* quickFixKind = "quickfix";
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

struct ShowDocumentRequest {
  static constexpr std::string_view method = "window/showDocument";
  struct Params {
    protocol::Uri uri;
    bool takeFocus = true;
    OCLSP_JSON(uri, takeFocus)
  };
  using Result = protocol::Nothing;
};

bool createsFiles(const Session& session) {
  return session.clientLists("workspace.workspaceEdit.resourceOperations", "create");
}

RawJson workspaceEditOf(const Session& session, const assist::Fix& fix) {
  const protocol::Uri uri = session.uriOf(fix.path);
  std::vector<protocol::TextEdit> edits;
  edits.reserve(fix.edits.size());
  for (const assist::Edit& edit : fix.edits) {
    edits.push_back({fix.text ? session.rangeOf(*fix.text, edit.span) : protocol::Range{}, edit.text});
  }
  if (!fix.text && createsFiles(session)) {
    return protocol::toJson(CreatingEdit{{CreateFile{.uri = uri}, TextDocumentEdit{{uri}, edits}}});
  }
  return protocol::toJson(protocol::WorkspaceEdit{{{uri, edits}}});
}

/// Diagnostics that have one cure share its action.
void addOffer(const Session& session, const Diagnostic& diagnostic, const assist::Fix& fix,
              std::vector<Offer>& offers) {
  const RawJson edit = workspaceEditOf(session, fix);
  auto offer =
      std::ranges::find_if(offers, [&](const Offer& other) { return other.fix.edit.text == edit.text; });
  if (offer == offers.end()) {
    offer = offers.insert(
        offer,
        {{.title = fix.title, .isPreferred = fix.preferred}, {edit}, !fix.text && !createsFiles(session)});
    if (fix.path != diagnostic.location.path) offer->fix.settings = session.uriOf(fix.path);
  }
  offer->action.diagnostics.push_back(toProtocol(session, diagnostic));
}

/// An edit goes with its action where the client can take it so, and otherwise through a command.
CodeActionRequest::Result resultOf(const Session& session, std::vector<Offer> offers) {
  const bool takesActions =
      session.clientCapability("textDocument.codeAction.codeActionLiteralSupport").isObject();
  CodeActionRequest::Result result;
  for (auto& [action, fix, needsFile] : offers) {
    if (takesActions && !needsFile) {
      action.edit = fix.edit;
      if (fix.settings)
        action.command = {"Review the settings", reviewCommand, std::vector{protocol::toJson(*fix.settings)}};
    } else if (session.clientSupports("workspace.applyEdit")) {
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

bool wantsQuickFixes(const std::optional<CodeActionContext>& context) {
  return !context || !context->only || std::ranges::any_of(*context->only, [](const std::string& kind) {
    return kind.empty() || kind == quickFixKind;
  });
}

std::vector<Offer> offersFor(const Session& session, const CodeActionRequest::Params& params) {
  const std::string path = session.pathOf(params.textDocument.uri);
  const std::vector<Diagnostic> diagnostics = session.checks().diagnosticsFor(path);
  const SourcePtr file = diagnostics.empty() ? nullptr : session.project().load(path).file;
  if (!file || !wantsQuickFixes(params.context)) return {};

  std::vector<Offer> offers;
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
        addOffer(session, diagnostic, fix, offers);
      }
    }
  }
  return offers;
}

/// Editors apply an edit to a buffer that may not even be shown, and settings count only once they are saved.
void askForReview(const Session& session, const protocol::Uri& settings) {
  if (session.clientSupports("window.showDocument.support")) {
    session.router().request<ShowDocumentRequest>({settings});
  }
  session.showMessage(protocol::MessageType::Info,
                      "Check that oclsp.json now says what the host program does, and save it.");
}

void review(const Session& session, const RawJson& arguments, const protocol::Reply<RawJson>& reply) {
  const auto uris = protocol::fromJson<std::vector<protocol::Uri>>(arguments);
  if (uris.size() != 1) return reply.fail(protocol::ErrorCode::InvalidParams, "Give the URI of oclsp.json.");
  askForReview(session, uris.front());
  reply({});
}

/// Makes an empty file, unless there is one.
bool provideSettingsFile(const std::string& path) {
  if (!isAbsolute(path) || !isSettingsFile(path)) return false;
  if (std::FILE* created = std::fopen(path.c_str(), "wx")) std::fclose(created);
  return stampOf(path).kind == FileKind::Regular;
}

void applyFix(const Session& session, const RawJson& arguments, const protocol::Reply<RawJson>& reply) {
  const auto fixes = protocol::fromJson<std::vector<FixToApply>>(arguments);
  if (fixes.size() != 1)
    return reply.fail(protocol::ErrorCode::InvalidParams, "Give the argument of a quick fix.");
  const std::optional<protocol::Uri> settings = fixes.front().settings;
  if (settings && !createsFiles(session) && !provideSettingsFile(session.pathOf(*settings))) {
    return reply.fail(protocol::ErrorCode::RequestFailed,
                      session.pathOf(*settings) + " could not be created.");
  }
  session.router().request<ApplyEditRequest>({fixes.front().edit}, [&session, settings](const auto& result) {
    if (settings && result && result->applied) askForReview(session, *settings);
  });
  reply({});
}

void installQuickFixes(Session& session) {
  session.advertise("codeActionProvider", R"({"codeActionKinds":["quickfix"]})");
  session.router().on<CodeActionRequest>(
      [&session](const auto& params, auto reply) { reply(resultOf(session, offersFor(session, params))); });
  session.addCommand(reviewCommand, std::bind_front(review, std::cref(session)));
  session.addCommand(applyCommand, std::bind_front(applyFix, std::cref(session)));
}

const Registered<Feature> quickFixesFeature({installQuickFixes});

}  // namespace
}  // namespace oclsp
