#include "base/process.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <string_view>
#include <thread>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
#include <crt_externs.h>
#define environ (*_NSGetEnviron())
#endif

namespace oclsp {
namespace {

int spawnWithStreams(pid_t& id, const std::vector<std::string>& command, const std::array<int, 3>& streams) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int target = 0; target < 3; ++target)
    posix_spawn_file_actions_adddup2(&actions, streams[target], target);
  short flags = POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK;
#ifdef __APPLE__
  flags |= POSIX_SPAWN_CLOEXEC_DEFAULT;
#elif defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 34)
  posix_spawn_file_actions_addclosefrom_np(&actions, 3);
#endif

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, flags);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);

  const int error = posix_spawnp(&id, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

/// A thread does what a SIGCHLD handler would, without interrupting the system calls of other threads. It
/// leaves the process unreaped, so that its id stays safe to signal.
void closeOnExit(pid_t id, Descriptor notice) {
  std::thread([id, notice = std::move(notice)] {
    siginfo_t details{};
    while (waitid(P_PID, static_cast<id_t>(id), &details, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
    }
  }).detach();
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

bool Pipe::open() {
  std::array<int, 2> ends{};
#ifdef __APPLE__
  if (pipe(ends.data()) != 0) return false;
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
#else
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return false;
#endif
  readEnd = Descriptor(ends[0]);
  writeEnd = Descriptor(ends[1]);
  return true;
}

SpawnedProcess spawnProcess(const std::vector<std::string>& command) {
  if (command.empty()) return {ENOENT};
  // Writing to a dead child must not end this process, and an inherited SIG_IGN would lose exit statuses.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);

  Pipe input;
  Pipe output;
  Pipe errorOutput;
  Pipe exitNotice;
  if (!input.open() || !output.open() || !errorOutput.open() || !exitNotice.open()) return {errno};
#ifdef F_SETPIPE_SZ
  // Fewer hand-overs between the processes for a large program.
  fcntl(input.writeEnd.get(), F_SETPIPE_SZ, 512 * 1024);
#endif

  pid_t id = 0;
  const std::array streams{input.readEnd.get(), output.writeEnd.get(), errorOutput.writeEnd.get()};
  if (const int error = spawnWithStreams(id, command, streams)) return {error};
  closeOnExit(id, std::move(exitNotice.writeEnd));
  return {0,
          id,
          std::move(input.writeEnd),
          std::move(output.readEnd),
          std::move(errorOutput.readEnd),
          std::move(exitNotice.readEnd)};
}

std::string signalName(int signal) {
  static constexpr std::array<std::pair<int, std::string_view>, 15> names{{{SIGHUP, "SIGHUP"},
                                                                           {SIGINT, "SIGINT"},
                                                                           {SIGQUIT, "SIGQUIT"},
                                                                           {SIGILL, "SIGILL"},
                                                                           {SIGTRAP, "SIGTRAP"},
                                                                           {SIGABRT, "SIGABRT"},
                                                                           {SIGBUS, "SIGBUS"},
                                                                           {SIGFPE, "SIGFPE"},
                                                                           {SIGKILL, "SIGKILL"},
                                                                           {SIGSEGV, "SIGSEGV"},
                                                                           {SIGPIPE, "SIGPIPE"},
                                                                           {SIGALRM, "SIGALRM"},
                                                                           {SIGTERM, "SIGTERM"},
                                                                           {SIGXCPU, "SIGXCPU"},
                                                                           {SIGSYS, "SIGSYS"}}};
  for (const auto& [number, name] : names) {
    if (number == signal) return std::string(name);
  }
  return "signal " + std::to_string(signal);
}

}  // namespace oclsp
