// Renames a symbol in the whole project, or says why it cannot.
#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/features/session_analysis.hpp"
#include "lsp/features/source_requests.hpp"
#include "lsp/language/rename_check.hpp"
#include "lsp/language/spelling.hpp"
#include "lsp/project/file_role.hpp"
#include "lsp/project/project.hpp"
#include "lsp/source/lexer.hpp"

namespace oclsp {
namespace {

using protocol::ErrorCode;

struct PrepareRenameRequest {
  static constexpr std::string_view method = "textDocument/prepareRename";
  using Params = protocol::TextDocumentPositionParams;
  using Result = protocol::Range;
};

struct RenameRequest {
  static constexpr std::string_view method = "textDocument/rename";
  struct Params {
    protocol::TextDocumentIdentifier textDocument;
    protocol::Position position;
    std::string newName;
    OCLSP_JSON(textDocument, position, newName)
  };
  using Result = protocol::WorkspaceEdit;
};

using RenameReply = protocol::Reply<RenameRequest::Result>;

std::string whyNothingAt(const Cursor& cursor) {
  const std::optional<Token> token = tokenAt(cursor.text->view(), cursor.offset);
  if (!token || token->kind != TokenKind::Identifier) return "There is no name here to rename.";
  if (builtins::find(token->spelling) != nullptr) {
    return fmt::format("'{}' is built into OpenCL C, and cannot be renamed.", token->spelling);
  }
  return fmt::format(
      "'{}' cannot be renamed: it is built in, or the program does not declare it on this device.",
      token->spelling);
}

/// Calls `go` with the name at the cursor, or fails the request if that cannot be renamed.
void withRenamable(Session& session, const std::optional<Cursor>& cursor, const protocol::AnyReply& reply,
                   const std::function<void(const Location&, const language::Symbol&)>& go) {
  if (!cursor) return reply.fail(ErrorCode::RequestFailed, "No OpenCL program reads this file.");
  withSurvey(session, {cursor->path, cursor->text}, reply, [&session, cursor, reply, go](const auto& survey) {
    if (!survey) {
      return reply.fail(ErrorCode::RequestFailed,
                        "This program could not be read. " + analysisOf(session).problem());
    }
    const language::Use* use = meantAt(*survey, cursor->path, cursor->offset);
    const std::string objection =
        use != nullptr ? objectionToEditing(*survey, *use->symbol) : whyNothingAt(*cursor);
    if (!objection.empty()) return reply.fail(ErrorCode::RequestFailed, objection);
    go({cursor->path, cursor->text, use->span}, *use->symbol);
  });
}

/// An editor may take a closed file that is not valid UTF-8 for UTF-8 all the same, or for another encoding.
/// Returns the first of the file's `names` whose columns depend on that, or null.
const Location* withUncertainColumns(const Session& session, const std::vector<const Location*>& names) {
  const Location& first = *names.front();
  if (session.versionOf(first.path) || std::ranges::none_of(first.text->view(), isContinuationByte))
    return nullptr;
  const std::string bytes = readFile(first.path, limits::sourceBytes).bytes.value_or("");
  const bool namesEncoding = bytes.starts_with("\uFEFF") || bytes.find('\0') != npos;
  if (namesEncoding || isValidUtf8(bytes)) return nullptr;
  const Text asUtf8(toValidUtf8(bytes));
  const auto found = std::ranges::find_if(names, [&](const Location* name) {
    return asUtf8.slice(session.spanOf(asUtf8, session.rangeOf(*name->text, name->span))) != name->spelling();
  });
  return found != names.end() ? *found : nullptr;
}

/// Returns whether it gave edits.
bool answer(Session& session, const language::SearchResult& result, const std::string& newName,
            const RenameReply& reply) {
  const auto refuse = [&reply](ErrorCode code, const std::string& reason) {
    reply.fail(code, reason);
    return false;
  };
  std::map<std::string, std::vector<const Location*>> byFile;
  for (const language::Reference& reference : result.references)
    byFile[reference.location.path].push_back(&reference.location);
  for (const auto& [path, names] : byFile) {
    const TextPtr now = session.project().textOf(path);
    // Names that follow each other mostly share their text, which is then compared once.
    const Text* compared = nullptr;
    for (const Location* name : names) {
      if (std::exchange(compared, name->text.get()) != name->text.get() && !sameText(now, name->text))
        return refuse(ErrorCode::ContentModified, "A file has changed meanwhile. Rename again.");
    }
  }
  if (!result.objection.empty()) return refuse(ErrorCode::RequestFailed, result.objection);
  if (!result.failure.empty())
    return refuse(ErrorCode::RequestFailed, "Nothing was renamed. " + result.failure);
  protocol::WorkspaceEdit edit;
  for (const auto& [path, names] : byFile) {
    if (const Location* name = withUncertainColumns(session, names)) {
      return refuse(
          ErrorCode::RequestFailed,
          fmt::format("{} is not valid UTF-8, so editors differ on the columns of {}. Open that file, "
                      "and rename again.",
                      fileNameOf(path), language::fileAndLineOf(*name)));
    }
    std::vector<protocol::TextEdit>& edits = edit.changes[session.uriOf(path)];
    for (const Location* name : names) edits.push_back({session.rangeOf(*name->text, name->span), newName});
  }
  reply(edit);
  return true;
}

std::string abridged(std::vector<std::string> places) {
  constexpr size_t mostListed = 10;
  if (places.size() <= mostListed) return join(places, ", ");
  const size_t more = places.size() - mostListed;
  places.resize(mostListed);
  return fmt::format("{} and {} more", join(places, ", "), more);
}

std::string listOf(const std::vector<Location>& locations) {
  std::vector<std::string> places;
  for (const Location& location : locations) {
    std::string place = language::fileAndLineOf(location);
    if (places.empty() || places.back() != place) places.push_back(std::move(place));
  }
  return abridged(std::move(places));
}

void tellOfDoubts(const Session& session, const language::SearchResult& result, const std::string& name) {
  std::vector<Location> guessed;
  for (const language::Reference& reference : result.references) {
    if (reference.doubtful) guessed.push_back(reference.location);
  }
  if (guessed.empty() && result.undecided.empty()) return;
  std::string message = fmt::format("Check '{}' where the compiler could not tell what it means.", name);
  if (!result.undecided.empty()) message += fmt::format(" Left alone: {}.", listOf(result.undecided));
  if (!guessed.empty()) message += fmt::format(" Renamed by its spelling: {}.", listOf(guessed));
  session.showMessage(result.undecided.empty() ? protocol::MessageType::Info : protocol::MessageType::Warning,
                      message);
}

void tellOfJoined(const Session& session, const language::SearchResult& result, const std::string& name) {
  std::vector<std::string> files;
  files.reserve(result.joined.size());
  for (const std::string& path : result.joined) files.emplace_back(fileNameOf(path));
  if (files.empty()) return;
  session.showMessage(protocol::MessageType::Info,
                      fmt::format("'{}' was also renamed in files that use it without defining it: {}.", name,
                                  abridged(std::move(files))));
}

/// Whether the name follows `#ifndef` or `!defined`, as that of a macro with a default value does.
bool isTestedForAbsence(const Location& name) {
  const Text& text = *name.text;
  const Span line = text.lineSpan(text.positionOf(name.span.begin, ColumnUnit::Byte).line);
  std::string before(text.slice({line.begin, name.span.begin}));
  std::erase_if(before, [](char c) { return isSpace(c) || c == '('; });
  return before == "#ifndef" || before.ends_with("!defined");
}

/// C or C++ sources that have the name and include a header in which it was renamed. It reads a few megabytes
/// at most, since the loop waits.
std::vector<std::string> hostFilesUsing(Project& project, const std::string& name,
                                        const language::SearchResult& result) {
  constexpr size_t mostBytes = size_t{16} << 20U;
  constexpr size_t bytesForEachFile = 4096;
  std::set<std::string> edited;
  std::set<std::string_view> headers;
  for (const language::Reference& reference : result.references) {
    const std::string& path = reference.location.path;
    if (edited.insert(path).second && !hasKernelExtension(path)) headers.insert(fileNameOf(path));
  }
  std::vector<std::string> users;
  size_t spent = headers.empty() ? mostBytes : 0;
  const auto visit = [&](const std::string& path) {
    const bool isCandidate =
        hasHostExtension(path) && extensionOf(path).starts_with(".c") && !edited.contains(path);
    const std::string text = isCandidate ? readFile(path, mostBytes - spent).bytes.value_or("") : "";
    const auto isIncluded = [&](std::string_view header) {
      return findWord(text, header) != std::string::npos;
    };
    if (findWord(text, name) != std::string::npos && std::ranges::any_of(headers, isIncluded))
      users.emplace_back(fileNameOf(path));
    spent += bytesForEachFile + text.size();
    return spent < mostBytes;
  };
  for (const std::string& root : project.roots()) {
    if (spent < mostBytes) walkFiles(root, true, visit);
  }
  return users;
}

/// What the host would have to change too, or nothing.
std::string adviceForHost(Session& session, const language::SearchGoal& goal, const language::Symbol& symbol,
                          const language::SearchResult& result) {
  if (symbol.kind == language::SymbolKind::Kernel) {
    return fmt::format(
        "The host finds a kernel by its name. Change \"{}\" to \"{}\" in the host's code too, as in "
        "clCreateKernel.",
        goal.name, goal.newName);
  }
  const std::vector<std::string> users =
      isLocal(symbol) ? std::vector<std::string>() : hostFilesUsing(session.project(), goal.name, result);
  if (!users.empty()) {
    return fmt::format("The host shares a header in which '{}' was renamed. Change it in {} too.", goal.name,
                       abridged(users));
  }
  const auto isDefault = [&](const language::Reference& reference) {
    const SourcePtr file = isTestedForAbsence(reference.location)
                               ? session.project().load(reference.location.path).file
                               : nullptr;
    return file && file->outline().guard != goal.name;
  };
  if (symbol.kind != language::SymbolKind::Macro || std::ranges::none_of(result.references, isDefault))
    return {};
  return fmt::format("The code lets the host define '{0}'. If the host passes -D{0}, change that to -D{1}.",
                     goal.name, goal.newName);
}

void rename(Session& session, const Location& origin, const language::Symbol& symbol,
            const std::string& newName, const RenameReply& reply) {
  if (newName == symbol.name) return reply({});
  const std::string objection = objectionToName(newName, symbol.kind);
  if (!objection.empty()) return reply.fail(ErrorCode::RequestFailed, objection);
  const language::SearchGoal goal{origin, symbol.name, newName};
  reply.keep(
      analysisOf(session).search(goal, [&session, goal, symbol, reply](const language::SearchResult& result) {
        if (!answer(session, result, goal.newName, reply)) return;
        tellOfDoubts(session, result, goal.name);
        tellOfJoined(session, result, goal.name);
        const std::string advice = adviceForHost(session, goal, symbol, result);
        if (!advice.empty()) session.showMessage(protocol::MessageType::Warning, advice);
      }));
}

void installRename(Session& session) {
  const bool prepares = session.clientSupports("textDocument.rename.prepareSupport");
  session.advertise("renameProvider", prepares ? R"({"prepareProvider":true})" : "true");
  onSourceRequest<PrepareRenameRequest>(session, [&session](const auto& params, const auto& reply) {
    withRenamable(session, session.cursorAt(params), reply,
                  [&session, reply](const Location& name, const auto&) {
                    reply(session.rangeOf(*name.text, name.span));
                  });
  });
  onSourceRequest<RenameRequest>(
      session, [&session](const RenameRequest::Params& params, const RenameReply& reply) {
        withRenamable(session, session.cursorAt(params.textDocument.uri, params.position), reply,
                      [&session, params, reply](const Location& name, const language::Symbol& symbol) {
                        rename(session, name, symbol, params.newName, reply);
                      });
      });
}

const Registered<Feature> renameFeature({installRename});

}  // namespace
}  // namespace oclsp
