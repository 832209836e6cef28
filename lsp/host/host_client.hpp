// The server's end of `oclsp-host`.
#pragma once

#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <string>

#include "base/os/child_process.hpp"
#include "base/packet.hpp"
#include "lsp/host/host_facts.hpp"

namespace oclsp {

/// Runs a few processes, each on one file at a time, so that a file which crashes or stalls a parser costs
/// only its own facts. Those then have nothing but a `problem`.
class HostClient {
 public:
  explicit HostClient(EventLoop& loop) : loop_(loop) {}

  /// Calls back once, and never from within this call, unless the client is destroyed first.
  void read(HostRequest request, std::function<void(HostReply)> done);

 private:
  struct HostJob {
    HostRequest request;
    std::function<void(HostReply)> done;
  };

  struct Parser {
    explicit Parser(EventLoop& loop) : deadline(loop) {}

    std::unique_ptr<ChildProcess> process;
    PacketReader reader;
    /// Null while it is idle.
    std::function<void(HostReply)> done;
    Timer deadline;
  };
  using ParserRef = std::list<Parser>::iterator;

  void dispatch();
  void received(ParserRef parser, std::string_view bytes);
  void finish(ParserRef parser, HostReply reply, bool isUsable);

  EventLoop& loop_;
  std::deque<HostJob> waiting_;
  std::list<Parser> parsers_;
};

}  // namespace oclsp
