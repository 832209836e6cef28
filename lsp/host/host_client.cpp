#include "lsp/host/host_client.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/limits.hpp"
#include "base/os/installation.hpp"
#include "base/serialize.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

constexpr size_t mostParsers = 4;

}  // namespace

void HostClient::read(HostRequest request, std::function<void(HostReply)> done) {
  waiting_.push_back({std::move(request), std::move(done)});
  dispatch();
}

void HostClient::dispatch() {
  for (; !waiting_.empty(); waiting_.pop_front()) {
    auto parser = std::ranges::find_if(parsers_, [](const Parser& each) { return !each.done; });
    if (parser == parsers_.end()) {
      if (parsers_.size() == mostParsers) return;
      parser = parsers_.emplace(parsers_.end(), loop_);
      const auto ended = [this, parser](const ProcessEnd& end) {
        finish(parser, {{.problem = end.describeFailureOf("oclsp-host")}}, false);
      };
      parser->process = std::make_unique<ChildProcess>(
          loop_, std::vector{helperProgram("oclsp-host").str()},
          ProcessCallbacks{std::bind_front(&HostClient::received, this, parser), ended});
    }
    parser->done = std::move(waiting_.front().done);
    parser->process->write(encodePacket(serialize(waiting_.front().request)));
    parser->deadline.startAwake(limits::hostParseTime, [this, parser] {
      const auto seconds = limits::hostParseTime.count();
      finish(parser, {{.problem = fmt::format("parsing it took more than {} seconds", seconds)}}, false);
    });
  }
}

void HostClient::received(ParserRef parser, std::string_view bytes) {
  parser->reader.feed(bytes);
  const std::optional<Packet> packet = parser->reader.next();
  if (!packet && !parser->reader.broken()) return;
  std::optional<HostReply> reply = packet ? deserialize<HostReply>(packet->message) : std::nullopt;
  if (reply) return finish(parser, std::move(*reply), true);
  finish(parser, {{.problem = "oclsp-host gave an answer that oclsp cannot read. Install oclsp again"}},
         false);
}

void HostClient::finish(ParserRef parser, HostReply reply, bool isUsable) {
  const auto done = std::exchange(parser->done, nullptr);
  parser->deadline.cancel();
  if (!isUsable || (waiting_.empty() && parsers_.size() > 1)) parsers_.erase(parser);
  dispatch();
  if (done) done(std::move(reply));
}

}  // namespace oclsp
