// oclsp-clang runs libclang for the server, in a process of its own. It keeps no source between requests, and
// is confined so that it can write no file.
#include <atomic>
#include <chrono>
#include <exception>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "base/limits.hpp"
#include "base/os/confinement.hpp"
#include "base/os/console.hpp"
#include "base/os/parent_channel.hpp"
#include "base/os/process.hpp"
#include "base/serialize.hpp"
#include "base/strings.hpp"
#include "lsp/analysis/helper/libclang.hpp"
#include "lsp/analysis/helper/lints/operators.hpp"
#include "lsp/analysis/helper/loading.hpp"
#include "lsp/analysis/libclang_search.hpp"

namespace oclsp::analysis {
namespace {

/// What clang expects of the thread that it runs on.
constexpr size_t clangStackBytes = 8 * limits::mebibyte;

std::atomic<int> runningRequests = 0;

[[noreturn]] void fail(const std::string& reason, int status = 1) {
  print(Stream::Error, reason + "\n");
  exitImmediately(status);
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

/// Says which libclang is loaded, but only if that can read OpenCL C.
int testItself() {
  const ClangInput input = inputOfSample("kernel void test(global float4 *v) { v[get_global_id(0)] = 1; }\n");
  InputFiles files(input);
  const ParsedUnit parse(files, 0);
  const LoadedLibclang& loaded = loadedLibclang();
  if (clang_getNumDiagnostics(parse.unit()) > 0) {
    fail(fmt::format("{} cannot read OpenCL C with the headers in {}: {}", loaded.file.str(),
                     loaded.headers.str(),
                     take(clang_getDiagnosticSpelling(clang_getDiagnostic(parse.unit(), 0)))),
         noLibclangStatus);
  }
  print(Stream::Output,
        fmt::format("{}{}\nlibrary: {}\nheaders: {}\n", loaded.version,
                    lints::readsOperators() ? "" : ", which is too old for most lints: they need 17",
                    loaded.file.str(), loaded.headers.str()));
  return 0;
}

[[noreturn]] void serveRequests() {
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

int runHelper(const std::vector<std::string>& arguments) {
  bool testsItself = false;
  Path named;
  std::vector<Path> projects;
  for (const std::string& argument : arguments) {
    const Path value(argument.substr(argument.find('=') + 1));
    if (argument == "--version") {
      testsItself = true;
    } else if (argument.starts_with("--libclang=") && value.isAbsolute()) {
      named = value;
    } else if (argument.starts_with("--project=")) {
      projects.push_back(value.canonical());
    } else {
      fail(
          "usage: oclsp-clang [--version] [--libclang=FILE] [--project=FOLDER]...\n"
          "oclsp starts this program itself.",
          2);
    }
  }
  // A process that has crashed cannot be trusted, and the server starts another.
  setEnvironmentVariable("LIBCLANG_DISABLE_CRASH_RECOVERY", "1");
  // Otherwise libclang starts a further thread for each call, only to be sure of its stack.
  if (!testsItself) setEnvironmentVariable("LIBCLANG_NOTHREADS", "1");
  disableCoreDumps();
  if (const std::string problem = loadLibclang(named, std::move(projects)); !problem.empty())
    fail(problem, noLibclangStatus);
  if (testsItself) return testItself();
  serveRequests();
}

}  // namespace
}  // namespace oclsp::analysis

int main(int count, char** arguments) try {
  const std::vector<std::string> words = oclsp::programArguments(count, arguments);
  return oclsp::analysis::runHelper({words.begin() + 1, words.end()});
} catch (const std::exception& error) {
  oclsp::analysis::fail(error.what());
}
