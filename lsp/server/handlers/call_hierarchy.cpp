#include "lsp/ide/navigation/call_hierarchy.hpp"

#include "lsp/server/handlers/handlers.hpp"
#include "lsp/server/handlers/value_sets.hpp"

namespace oclsp {
namespace {

struct CallHierarchyItem {
  std::string name;
  int kind = 0;
  protocol::Uri uri;
  protocol::Range range;
  protocol::Range selectionRange;
  OCLSP_JSON(name, kind, uri, range, selectionRange)
};

struct ItemParams {
  CallHierarchyItem item;
  OCLSP_JSON(item)
};

struct IncomingCall {
  CallHierarchyItem from;
  std::vector<protocol::Range> fromRanges;
  OCLSP_JSON(from, fromRanges)
};

struct OutgoingCall {
  CallHierarchyItem to;
  std::vector<protocol::Range> fromRanges;
  OCLSP_JSON(to, fromRanges)
};

using PrepareRequest =
    protocol::Request<"textDocument/prepareCallHierarchy", protocol::TextDocumentPositionParams,
                      std::vector<CallHierarchyItem>>;
using IncomingRequest =
    protocol::Request<"callHierarchy/incomingCalls", ItemParams, std::vector<IncomingCall>>;
using OutgoingRequest =
    protocol::Request<"callHierarchy/outgoingCalls", ItemParams, std::vector<OutgoingCall>>;

CallHierarchyItem itemFor(const Client& client, const ide::Callable& callable) {
  const Location& name = callable.location;
  return {callable.name, lspSymbolKind(callable.kind), client.uriOf(name.source),
          client.rangeOf(*name.text, callable.extent.covers(name.span) ? callable.extent : name.span),
          client.rangeOf(name)};
}

/// Serves a request about an item. `find` gets the symbols and the cursor at its name, and a responder.
template <typename Method, typename Find>
void onItem(const Client& client, SourceRequests& requests, Find find) {
  const auto convert = [&client](const std::vector<ide::RelatedCalls>& related) {
    typename Method::Result result;
    for (const auto& [function, calls] : related) {
      result.push_back({itemFor(client, function)});
      for (const Location& call : calls) result.back().fromRanges.push_back(client.rangeOf(call));
    }
    return result;
  };
  client.router().on<Method>([&requests, find, convert](const ItemParams& params, const auto& reply) {
    requests.withCursor(params.item.uri, params.item.selectionRange.start, OnLaunch::Nothing, reply,
                        [&requests, find, convert, reply](const ide::Cursor& cursor) {
                          if (!cursor.file) return reply({});
                          requests.withSymbols(cursor.file, reply, [=](const analysis::FileSymbols* symbols) {
                            if (symbols == nullptr) return reply({});
                            find(*symbols, cursor, responder<std::vector<ide::RelatedCalls>>(reply, convert));
                          });
                        });
  });
}

}  // namespace

void serveCallHierarchy(Client& client, SourceRequests& requests, analysis::Analysis& analysis,
                        Project& project) {
  client.advertise("callHierarchyProvider");
  requests.onCursor<PrepareRequest>([&](const ide::Cursor& cursor, const auto&, const auto& reply) {
    requests.answerFromSymbols(cursor.file, reply, [&client, cursor](const analysis::FileSymbols& symbols) {
      const std::optional<ide::Callable> callable = callableAt(symbols, cursor);
      return callable ? std::vector{itemFor(client, *callable)} : std::vector<CallHierarchyItem>();
    });
  });
  onItem<IncomingRequest>(client, requests,
                          std::bind_front(ide::findCallers, std::ref(analysis), std::ref(project)));
  onItem<OutgoingRequest>(client, requests, [](const auto& symbols, const auto& cursor, const auto& done) {
    done(calleesAt(symbols, cursor));
  });
}

}  // namespace oclsp
