// oclsp-clang: runs libclang for the server, in a process of its own. It keeps no source between questions
// and writes no file.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include <fmt/core.h>
#include <sys/resource.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/limits.hpp"
#include "base/packet.hpp"
#include "base/strings.hpp"
#include "lsp/clang/answers.hpp"

namespace oclsp::language {
namespace {

[[noreturn]] void fail(const std::string& reason) {
  std::fputs((reason + "\n").c_str(), stderr);
  std::_Exit(1);
}

void watchMemory() {
#ifdef __APPLE__
  constexpr size_t unit = 1;
#else
  constexpr size_t unit = 1024;
#endif
  for (rusage usage{}; static_cast<size_t>(usage.ru_maxrss) * unit <= limits::analysisMemoryBytes;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    getrusage(RUSAGE_SELF, &usage);
  }
  fail("libclang used more than " + readableBytes(limits::analysisMemoryBytes) + " of memory");
}

void answer(const ParentChannel& channel, const Packet& packet) try {
  const std::optional<Question> question = restored<Question>(packet.json);
  if (!question) fail("oclsp and oclsp-clang are of different versions");
  Files files(question->fileNames, packet.attachments);
  const bool completing = question->lane == Lane::Completion;
  const std::string result =
      completing ? archived(complete(*question, files)) : archived(survey(*question, files));
  channel.send(archived(question->lane), {result});
#ifdef __GLIBC__
  if (!completing) malloc_trim(0);
#endif
} catch (const std::exception& error) {
  fail(error.what());
}

/// Prints the version only if libclang can read OpenCL C.
int testItself() try {
  const std::vector<std::string> texts{"kernel void test(global float4 *v) { v[get_global_id(0)] = 1; }\n",
                                       "", ""};
  Files files({"main.cl", deviceHeaderName, optionsHeaderName}, texts);
  const Parse parse({"--target=spir64"}, files, 0);
  const std::string version = take(clang_getClangVersion());
  if (clang_getNumDiagnostics(parse.unit()) > 0) {
    fail(fmt::format("{} cannot read OpenCL C: {}. Install clang's own headers.", version,
                     take(clang_getDiagnosticSpelling(clang_getDiagnostic(parse.unit(), 0)))));
  }
  std::puts(version.c_str());
  return 0;
} catch (const std::exception& error) {
  fail(error.what());
}

[[noreturn]] void serve() {
  ParentChannel channel;
  std::thread(watchMemory).detach();
  // This thread only reads, so it sees the server go even while libclang hangs.
  while (std::optional<Packet> packet = channel.receive()) {
    std::thread(answer, std::cref(channel), std::move(*packet)).detach();
  }
  std::_Exit(0);
}

}  // namespace
}  // namespace oclsp::language

int main(int count, char** arguments) {
  // A process that has crashed cannot be trusted, and the server starts another.
  setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", 1);
  const rlimit noCoreFile{0, 0};
  setrlimit(RLIMIT_CORE, &noCoreFile);
  if (count == 1) oclsp::language::serve();
  if (count == 2 && std::string_view(arguments[1]) == "--version") return oclsp::language::testItself();
  std::fputs("usage: oclsp-clang [--version]\noclsp starts this program itself.\n", stderr);
  return 2;
}
