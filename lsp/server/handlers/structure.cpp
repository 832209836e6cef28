#include "lsp/ide/structure.hpp"

#include <array>
#include <limits>

#include "lsp/server/handlers/handlers.hpp"

namespace oclsp {
namespace {

using protocol::RawJson;

struct FoldingRange {
  size_t startLine = 0;
  size_t endLine = 0;
  std::optional<std::string> kind;
  OCLSP_JSON(startLine, endLine, kind)
};

using FoldingRangeRequest =
    protocol::Request<"textDocument/foldingRange", protocol::TextDocumentParams, std::vector<FoldingRange>>;

struct SelectionRange {
  protocol::Range range;
  std::optional<RawJson> parent;
  OCLSP_JSON(range, parent)
};

struct SelectionRangeRequest {
  static constexpr std::string_view method = "textDocument/selectionRange";
  struct Params {
    protocol::TextDocumentIdentifier textDocument;
    std::vector<protocol::Position> positions;
    OCLSP_JSON(textDocument, positions)
  };
  using Result = std::vector<RawJson>;
};

std::vector<FoldingRange> foldingRangesOf(const Client& client, const SourceFile& file) {
  const protocol::JsonView wanted = client.capability("textDocument.foldingRange.rangeLimit");
  constexpr double unlimited = std::numeric_limits<uint32_t>::max();
  const double limit =
      wanted.isInteger() && wanted.asNumber() >= 1 ? std::min(wanted.asNumber(), unlimited) : unlimited;
  constexpr const char* knownKinds = "textDocument.foldingRange.foldingRangeKind.valueSet";
  // In the order of FoldKind.
  constexpr std::array names{"", "comment", "imports", "region"};
  std::vector<FoldingRange> ranges;
  for (const ide::Fold& fold : ide::foldsIn(file, static_cast<size_t>(limit))) {
    ranges.push_back({fold.firstLine, fold.lastLine});
    const char* name = names.at(static_cast<size_t>(fold.kind));
    if (fold.kind != ide::FoldKind::Code &&
        (!client.capability(knownKinds).isArray() || client.lists(knownKinds, name)))
      ranges.back().kind = name;
  }
  return ranges;
}

RawJson selectionAt(const Client& client, const ide::Cursor& cursor) {
  const std::vector<Span> steps = selectionSteps(cursor);
  std::optional<RawJson> outer;
  for (size_t index = steps.size(); index-- > 0;)
    outer = protocol::toJson(SelectionRange{client.rangeOf(cursor.at(steps[index])), outer});
  return outer.value_or(RawJson{});
}

}  // namespace

void serveStructure(Client& client, SourceRequests& requests) {
  client.advertise("foldingRangeProvider");
  client.advertise("selectionRangeProvider");
  requests.onFile<FoldingRangeRequest>([&client](const SourcePtr& file, const auto&, const auto& reply) {
    reply(foldingRangesOf(client, *file));
  });
  requests.onFile<SelectionRangeRequest>(
      [&client](const SourcePtr& file, const auto& params, const auto& reply) {
        reply(collect(params.positions, [&](const protocol::Position& position) {
          return selectionAt(client, {file, client.offsetOf(*file->text(), position)});
        }));
      });
}

}  // namespace oclsp
