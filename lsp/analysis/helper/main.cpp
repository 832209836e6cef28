// oclsp-clang runs libclang for the server, in a process of its own. It keeps no source between requests, and
// is confined so that it can write no file.
#include <atomic>
#include <chrono>
#include <exception>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include <fmt/core.h>

#include "base/limits.hpp"
#include "base/os/confinement.hpp"
#include "base/os/console.hpp"
#include "base/os/parent_channel.hpp"
#include "base/os/process.hpp"
#include "base/serialize.hpp"
#include "base/strings.hpp"
#include "lsp/analysis/helper/libclang.hpp"
#include "lsp/analysis/helper/lints/tree.hpp"

namespace oclsp::analysis {
namespace {

/// What clang expects of the thread that it runs on.
constexpr size_t clangStackBytes = 8 * limits::mebibyte;

std::atomic<int> runningRequests = 0;

[[noreturn]] void fail(const std::string& reason) {
  print(Stream::Error, reason + "\n");
  exitImmediately(1);
}

/// Ends the process if it grows too large. It sleeps while no request is running.
[[noreturn]] void watchMemory() {
  while (peakMemoryBytes() <= limits::analysisMemoryBytes) {
    runningRequests.wait(0);
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  }
  fail("libclang used more than " + readableBytes(limits::analysisMemoryBytes) + " of memory");
}

void answer(const ParentChannel& channel, const Packet& packet) try {
  const auto call = deserialize<ClangCall>(packet.message);
  const auto input = deserialize<ClangInput>(packet.attachments.at(0));
  if (!call || !input) fail("oclsp and oclsp-clang are of different versions");
  InputFiles files(*input);
  const auto reply = [&files](const auto& request) { return serialize(ClangReply(replyTo(request, files))); };
  channel.send(encodePacket(serialize(call->lane), {std::visit(reply, call->request)}));
  // The next keystroke would only have to get the memory back.
  if (call->lane != Lane::Completion && call->lane != Lane::Cursor) releaseFreedMemory();
  --runningRequests;
} catch (const std::exception& error) {
  fail(error.what());
}

/// Prints the version only if libclang can read OpenCL C.
int testItself() {
  const ClangInput input{{"--target=spir64"},
                         {"main.cl", deviceHeaderName, optionsHeaderName},
                         {makeText("kernel void test(global float4 *v) { v[get_global_id(0)] = 1; }\n"),
                          makeText(""), makeText("")}};
  InputFiles files(input);
  const ParsedUnit parse(files, 0);
  const std::string version = take(clang_getClangVersion());
  if (clang_getNumDiagnostics(parse.unit()) > 0) {
    fail(fmt::format("{} cannot read OpenCL C: {}. Install clang's own headers.", version,
                     take(clang_getDiagnosticSpelling(clang_getDiagnostic(parse.unit(), 0)))));
  }
  print(Stream::Output,
        version + (lints::readsOperators ? "" : ", which is too old for most lints: they need 17") + "\n");
  return 0;
}

[[noreturn]] void serveRequests() {
  // Otherwise libclang starts a further thread for each call, only to be sure of its stack.
  setEnvironmentVariable("LIBCLANG_NOTHREADS", "1");
  keepFreedMemory();
  static ParentChannel channel;
  confineProcess({});
  std::thread(watchMemory).detach();
  // This thread only reads, so it sees the server go even while libclang hangs.
  while (std::optional<Packet> packet = channel.receive()) {
    ++runningRequests;
    runningRequests.notify_one();
    startThread(clangStackBytes, [packet = std::move(*packet)] { answer(channel, packet); });
  }
  exitImmediately(0);
}

}  // namespace
}  // namespace oclsp::analysis

int main(int count, char** arguments) try {
  // A process that has crashed cannot be trusted, and the server starts another.
  oclsp::setEnvironmentVariable("LIBCLANG_DISABLE_CRASH_RECOVERY", "1");
  oclsp::disableCoreDumps();
  if (count == 1) oclsp::analysis::serveRequests();
  if (count == 2 && std::string_view(arguments[1]) == "--version") return oclsp::analysis::testItself();
  oclsp::print(oclsp::Stream::Error, "usage: oclsp-clang [--version]\noclsp starts this program itself.\n");
  return 2;
} catch (const std::exception& error) {
  oclsp::analysis::fail(error.what());
}
