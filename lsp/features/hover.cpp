#include "lsp/features/hover.hpp"

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "base/strings.hpp"
#include "lsp/features/source_requests.hpp"
#include "protocol/hover.hpp"

namespace oclsp {
namespace {

using HoverReply = protocol::Reply<protocol::HoverRequest::Result>;

struct HoverSources {
  explicit HoverSources(Session& /*session*/) {}

  std::multimap<HoverRank, HoverSource> byRank;
};

/// Each source holds it until it has had its say, so that the last to let go sends the answer.
class JoinedHover {
 public:
  JoinedHover(const Session& session, TextPtr text, size_t sources, HoverReply reply)
      : session_(session), text_(std::move(text)), parts_(sources), reply_(std::move(reply)) {}
  ~JoinedHover() {
    if (reply_.wanted()) reply_(joined());
  }

  void set(size_t source, HoverPart part) { parts_[source] = std::move(part); }

 private:
  std::optional<protocol::Hover> joined() const {
    std::vector<std::string> sections;
    std::optional<protocol::Range> range;
    for (const HoverPart& part : parts_) {
      if (part.markdown.empty()) continue;
      sections.emplace_back(trim(part.markdown));
      if (!range && part.span) range = session_.rangeOf(*text_, *part.span);
    }
    if (sections.empty()) return std::nullopt;
    return protocol::Hover{session_.markup("textDocument.hover.contentFormat", join(sections, "\n\n---\n\n")),
                           range};
  }

  const Session& session_;
  TextPtr text_;
  std::vector<HoverPart> parts_;
  HoverReply reply_;
};

void hover(Session& session, const Cursor& cursor, const HoverReply& reply) {
  const auto& sources = session.service<HoverSources>().byRank;
  const auto joined = std::make_shared<JoinedHover>(session, cursor.text, sources.size(), reply);
  size_t index = 0;
  for (const auto& [rank, source] : sources) {
    // Copies of `done` share the hold, so that calling one of them is enough.
    const auto hold = std::make_shared<std::shared_ptr<JoinedHover>>(joined);
    const auto take = [hold, index](HoverPart part) {
      if (const auto held = std::exchange(*hold, nullptr)) held->set(index, std::move(part));
    };
    source(cursor, {take, [reply](Ticket work) { reply.keep(std::move(work)); }});
    ++index;
  }
}

void installHover(Session& session) {
  session.advertise("hoverProvider");
  onSourceRequest<protocol::HoverRequest>(session, [&session](const auto& params, const HoverReply& reply) {
    const auto cursor = session.cursorAt(params);
    cursor ? hover(session, *cursor, reply) : reply(std::nullopt);
  });
}

const Registered<Feature> hoverFeature({installHover});

}  // namespace

void addHoverSource(Session& session, HoverRank rank, HoverSource source) {
  session.service<HoverSources>().byRank.emplace(rank, std::move(source));
}

}  // namespace oclsp
