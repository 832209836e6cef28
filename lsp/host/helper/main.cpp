// oclsp-host parses host code for the server, in a process of its own. It keeps nothing between requests, and
// is confined so that it can write no file.
#include <exception>
#include <string>
#include <string_view>
#include <utility>

#include "base/limits.hpp"
#include "base/os/confinement.hpp"
#include "base/os/console.hpp"
#include "base/os/installation.hpp"
#include "base/os/parent_channel.hpp"
#include "base/os/process.hpp"
#include "base/serialize.hpp"
#include "lsp/host/helper/facts.hpp"

namespace oclsp::host {
namespace {

/// Enough for `limits::hostDepth` in each of the calls that are followed.
constexpr size_t parserStackBytes = 512 * limits::mebibyte;

[[noreturn]] void fail(const std::string& reason) {
  print(Stream::Error, reason + "\n");
  exitImmediately(1);
}

void answer(const ParentChannel& channel, const Packet& packet) try {
  const auto request = deserialize<HostRequest>(packet.message);
  if (!request || !request->text) fail("oclsp and oclsp-host are of different versions");
  HostReply reply;
  if (request->optionMakers) {
    reply.clues = readClues(request->language, request->text->view(), *request->optionMakers);
  } else {
    reply.facts = readHost(request->language, request->text->view());
  }
  channel.send(encodePacket(serialize(reply)));
  releaseFreedMemory();
} catch (const std::exception& error) {
  fail(error.what());
}

[[noreturn]] void serveRequests() {
  static ParentChannel channel;
  confineProcess({});
  // This thread only reads, so it sees the server go even while a parser hangs.
  while (std::optional<Packet> packet = channel.receive())
    startThread(parserStackBytes, [packet = std::move(*packet)] { answer(channel, packet); });
  exitImmediately(0);
}

}  // namespace
}  // namespace oclsp::host

int main(int count, char** arguments) try {
  oclsp::disableCoreDumps();
  if (count == 1) oclsp::host::serveRequests();
  if (count == 2 && std::string_view(arguments[1]) == "--version") {
    oclsp::print(oclsp::Stream::Output, "oclsp-host " + std::string(oclsp::version()) + "\n");
    return 0;
  }
  oclsp::print(oclsp::Stream::Error, "usage: oclsp-host [--version]\noclsp starts this program itself.\n");
  return 2;
} catch (const std::exception& error) {
  oclsp::host::fail(error.what());
}
