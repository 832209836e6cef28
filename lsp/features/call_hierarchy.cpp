// Tells which functions call a function, and which it calls.
#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lsp/features/session_analysis.hpp"
#include "lsp/features/source_requests.hpp"
#include "lsp/language/declarations.hpp"
#include "lsp/project/project.hpp"

namespace oclsp {
namespace {

using language::Declaration;
using language::Role;
using language::Survey;
using language::SymbolKind;
using language::Use;

struct Item {
  std::string name;
  int kind = 0;
  protocol::Uri uri;
  protocol::Range range;
  protocol::Range selectionRange;
  OCLSP_JSON(name, kind, uri, range, selectionRange)
};

struct ItemParams {
  Item item;
  OCLSP_JSON(item)
};

struct IncomingCall {
  Item from;
  std::vector<protocol::Range> fromRanges;
  OCLSP_JSON(from, fromRanges)
};

struct OutgoingCall {
  Item to;
  std::vector<protocol::Range> fromRanges;
  OCLSP_JSON(to, fromRanges)
};

struct PrepareRequest {
  static constexpr std::string_view method = "textDocument/prepareCallHierarchy";
  using Params = protocol::TextDocumentPositionParams;
  using Result = std::vector<Item>;
};

struct IncomingRequest {
  static constexpr std::string_view method = "callHierarchy/incomingCalls";
  using Params = ItemParams;
  using Result = std::vector<IncomingCall>;
};

struct OutgoingRequest {
  static constexpr std::string_view method = "callHierarchy/outgoingCalls";
  using Params = ItemParams;
  using Result = std::vector<OutgoingCall>;
};

bool isFunctionOrMacro(SymbolKind kind) {
  return kind == SymbolKind::Function || kind == SymbolKind::Kernel || kind == SymbolKind::Macro;
}

/// A macro with parameters counts as a function, since calls lead through it.
bool isCallable(const language::Symbol& symbol) {
  return isFunctionOrMacro(symbol.kind) && !symbol.signature.label.empty();
}

Item itemFor(const Session& session, const Location& name, Span extent, SymbolKind kind) {
  return {std::string(name.spelling()), lspSymbolKind(kind), session.uriOf(name.path),
          session.rangeOf(*name.text, extent.covers(name.span) ? extent : name.span),
          session.rangeOf(*name.text, name.span)};
}

std::optional<Item> itemFor(const Session& session, const Survey& survey, const language::Symbol& symbol) {
  const language::Site site = symbol.definition.value_or(symbol.firstDeclaration);
  const std::optional<Location> name = survey.locate(site.name);
  if (!name || !isCallable(symbol)) return std::nullopt;
  Item item = itemFor(session, *name, survey.locate(site.extent).value_or(*name).span, symbol.kind);
  item.name = symbol.name;
  return item;
}

/// Calls `go` with the function at the cursor, or else answers that there is nothing.
template <typename Reply, typename Go>
void withCallable(Session& session, const std::optional<Cursor>& cursor, const Reply& reply, Go go) {
  if (!cursor) return reply({});
  withSurvey(session, {cursor->path, cursor->text}, reply, [cursor, reply, go](const auto& survey) {
    const Use* use = survey ? survey->useAt(cursor->path, cursor->offset) : nullptr;
    use != nullptr&& isCallable(*use->symbol) ? go(*survey, *cursor, *use) : reply({});
  });
}

std::vector<IncomingCall> callersAmong(Session& session, const std::vector<language::Reference>& references) {
  std::vector<IncomingCall> calls;
  std::string path;
  std::vector<Declaration> callers;
  for (const auto& [at, role, doubtful] : references) {
    if (role != Role::Reference) continue;
    if (std::exchange(path, at.path) != at.path) {
      const SourcePtr file = session.project().load(path).file;
      const bool isCurrent = file && sameText(file->text(), at.text);
      callers = isCurrent ? language::declarationsIn(*file) : std::vector<Declaration>();
      std::erase_if(callers, [](const Declaration& each) { return !isFunctionOrMacro(each.kind); });
      // A macro that is defined inside a function is a part of it.
      size_t covered = 0;
      std::erase_if(callers, [&covered](const Declaration& each) {
        return each.extent.end <= std::exchange(covered, std::max(covered, each.extent.end));
      });
    }
    const auto caller = std::ranges::lower_bound(callers, at.span.end, {},
                                                 [](const Declaration& each) { return each.extent.end; });
    if (caller == callers.end() || !caller->extent.covers(at.span)) continue;
    Item from = itemFor(session, {path, at.text, caller->span}, caller->extent, caller->kind);
    if (calls.empty() || calls.back().from.uri != from.uri || calls.back().from.range != from.range) {
      calls.push_back({std::move(from)});
    }
    calls.back().fromRanges.push_back(session.rangeOf(*at.text, at.span));
  }
  return calls;
}

std::vector<OutgoingCall> calleesOf(const Session& session, const Survey& survey, const Cursor& cursor,
                                    const Use& caller) {
  std::vector<OutgoingCall> calls;
  std::map<std::pair<protocol::Uri, protocol::Position>, size_t> indexes;
  const std::vector<Span> inactive = survey.inactiveIn(cursor.path);
  for (const Use& use : survey.usesIn(cursor.path)) {
    if (use.role() != Role::Reference || !caller.extent.covers(use.span)) continue;
    if (language::isInactive(inactive, use.span)) continue;
    const std::optional<Item> to = itemFor(session, survey, *use.symbol);
    if (!to) continue;
    const auto [callee, isNew] = indexes.try_emplace({to->uri, to->selectionRange.start}, calls.size());
    if (isNew) calls.push_back({*to});
    calls[callee->second].fromRanges.push_back(session.rangeOf(*cursor.text, use.span));
  }
  return calls;
}

std::optional<Cursor> cursorAt(const Session& session, const Item& item) {
  return session.cursorAt(item.uri, item.selectionRange.start);
}

void prepare(Session& session, const PrepareRequest::Params& params,
             const protocol::Reply<PrepareRequest::Result>& reply) {
  withCallable(session, session.cursorAt(params), reply,
               [&session, reply](const Survey& survey, const Cursor&, const Use& use) {
                 const std::optional<Item> item = itemFor(session, survey, *use.symbol);
                 reply(item ? std::vector{*item} : std::vector<Item>());
               });
}

void findCallers(Session& session, const Item& item, const protocol::Reply<IncomingRequest::Result>& reply) {
  const auto answer = [&session, reply](const language::SearchResult& result) {
    reply(callersAmong(session, result.references));
  };
  withCallable(session, cursorAt(session, item), reply,
               [&session, reply, answer](const Survey&, const Cursor& cursor, const Use& use) {
                 reply.keep(analysisOf(session).search(
                     {{cursor.path, cursor.text, use.span}, use.symbol->name}, answer));
               });
}

void findCallees(Session& session, const Item& item, const protocol::Reply<OutgoingRequest::Result>& reply) {
  withCallable(session, cursorAt(session, item), reply,
               [&session, reply](const Survey& survey, const Cursor& cursor, const Use& use) {
                 reply(calleesOf(session, survey, cursor, use));
               });
}

void installCallHierarchy(Session& session) {
  session.advertise("callHierarchyProvider");
  onSourceRequest<PrepareRequest>(
      session, [&session](const auto& params, const auto& reply) { prepare(session, params, reply); });
  session.router().on<IncomingRequest>(
      [&session](const auto& params, const auto& reply) { findCallers(session, params.item, reply); });
  session.router().on<OutgoingRequest>(
      [&session](const auto& params, const auto& reply) { findCallees(session, params.item, reply); });
}

const Registered<Feature> callHierarchyFeature({installCallHierarchy});

}  // namespace
}  // namespace oclsp
