#include "base/os/process.hpp"

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <system_error>
#include <utility>

#include <pthread.h>
#include <sys/resource.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#ifdef __APPLE__
#include <array>

#include <mach-o/dyld.h>
#endif

#include "base/os/native.hpp"
#include "base/os/posix/posix.hpp"

namespace oclsp {

std::optional<std::string> environmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

std::map<std::string, std::string> environmentVariables() {
  std::map<std::string, std::string> variables;
  for (char* const* entry = currentEnvironment(); *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const size_t equals = text.find('='); equals != std::string_view::npos)
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

void setEnvironmentVariable(const char* name, const std::optional<std::string>& value) {
  value ? setenv(name, value->c_str(), 1) : unsetenv(name);
}

Path runningProgram() {
#ifdef __APPLE__
  std::array<char, 4096> path{};
  uint32_t size = path.size();
  _NSGetExecutablePath(path.data(), &size);
  return Path(path.data()).canonical();
#else
  return Path("/proc/self/exe").canonical();
#endif
}

std::vector<std::string> programArguments(int count, char** arguments) {
  return {arguments, arguments + count};
}

void ignoreBrokenPipes() {
  std::signal(SIGPIPE, SIG_IGN);
}

void disableCoreDumps() {
  const rlimit none{0, 0};
  setrlimit(RLIMIT_CORE, &none);
}

void exitImmediately(int status) {
  std::_Exit(status);
}

uint64_t peakMemoryBytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
  return static_cast<uint64_t>(usage.ru_maxrss);
#else
  return static_cast<uint64_t>(usage.ru_maxrss) * 1024;
#endif
}

void releaseFreedMemory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

void keepFreedMemory() {
#ifdef __GLIBC__
  constexpr int kept = 32 << 20;
  mallopt(M_TRIM_THRESHOLD, kept);
  mallopt(M_MMAP_THRESHOLD, kept / 4);
#endif
}

void mergeFreedMemoryAtOnce() {
#ifdef __GLIBC__
  mallopt(M_MXFAST, 0);
#endif
}

void startThread(size_t stackBytes, std::function<void()> work) {
  using Work = std::function<void()>;
  const auto run = [](void* owned) -> void* {
    (*std::unique_ptr<Work>(static_cast<Work*>(owned)))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stackBytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t thread{};
  auto* owned = new Work(std::move(work));
  const int error = pthread_create(&thread, &attributes, run, owned);
  pthread_attr_destroy(&attributes);
  if (error == 0) return;
  delete owned;
  throw std::system_error(error, std::generic_category(), "cannot start a thread");
}

bool processIsRunning(int id) {
  return kill(id, 0) == 0 || errno != ESRCH;
}

}  // namespace oclsp
