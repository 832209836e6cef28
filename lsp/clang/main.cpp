// oclsp-clang: runs libclang for the server, in a process of its own. It keeps no source between questions
// and is confined so that it can write no file.
#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <sys/resource.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/limits.hpp"
#include "base/os/confinement.hpp"
#include "base/packet.hpp"
#include "base/strings.hpp"
#include "lsp/clang/answers.hpp"
#include "lsp/clang/lane_thread.hpp"

namespace oclsp::language {
namespace {

[[noreturn]] void fail(const std::string& reason) {
  std::fputs((reason + "\n").c_str(), stderr);
  std::_Exit(1);
}

/// Ends the process if it grows too large. It sleeps while no question is being answered.
class MemoryWatch {
 public:
  void began() {
    ++running_;
    running_.notify_one();
  }
  void ended() { --running_; }

  [[noreturn]] void run() const {
#ifdef __APPLE__
    constexpr size_t unit = 1;
#else
    constexpr size_t unit = 1024;
#endif
    for (rusage usage{}; static_cast<size_t>(usage.ru_maxrss) * unit <= limits::analysisMemoryBytes;) {
      running_.wait(0);
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
      getrusage(RUSAGE_SELF, &usage);
    }
    fail("libclang used more than " + readableBytes(limits::analysisMemoryBytes) + " of memory");
  }

 private:
  std::atomic<int> running_ = 0;
};

std::string resultOf(const Question& question, Files& files) {
  if (question.lane == Lane::Completion) return archived(complete(question, files));
  if (question.lane == Lane::Digest) return archived(digest(question, files));
  return archived(question.lane == Lane::FileScope ? surveyFileScope(question, files)
                                                   : survey(question, files));
}

void answer(const ParentChannel& channel, const Question& question,
            const std::vector<std::string>& texts) try {
  Files files(question.fileNames, texts);
  const std::string result = resultOf(question, files);
  channel.send(archived(question.lane), {result});
#ifdef __GLIBC__
  // The questions that follow keystrokes are small, and would only have to get the memory back.
  if (question.lane != Lane::Completion && question.lane != Lane::Excerpt) malloc_trim(0);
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

[[noreturn]] void serve() try {
  // Otherwise libclang starts a thread for each call, only to be sure of its stack.
  setenv("LIBCLANG_NOTHREADS", "1", 1);
  ParentChannel channel;
  confineProcess({});
  static MemoryWatch watch;
  static std::array<LaneThread, laneCount> lanes;
  std::thread([] { watch.run(); }).detach();
  // This thread only reads, so it sees the server go even while libclang hangs.
  while (std::optional<Packet> packet = channel.receive()) {
    std::optional<Question> question = restored<Question>(packet->json);
    if (!question) fail("oclsp and oclsp-clang are of different versions");
    watch.began();
    LaneThread& lane = lanes.at(static_cast<size_t>(question->lane));
    lane.post([&channel, asked = std::move(*question), texts = std::move(packet->attachments)] {
      answer(channel, asked, texts);
      watch.ended();
    });
  }
  std::_Exit(0);
} catch (const std::exception& error) {
  fail(error.what());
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
