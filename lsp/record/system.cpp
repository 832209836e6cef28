#include "lsp/record/system.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <system_error>

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/paths.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

constexpr std::array forwardedSignals = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

std::atomic<pid_t> host = 0;

[[noreturn]] void fail(const std::string& action) {
  throw std::system_error(errno, std::generic_category(), action);
}

void forward(int signal, siginfo_t* info, void*) {
  // What the terminal sends has reached the host already, since it is in the same process group.
  const bool fromProcess = info->si_pid != 0 && info->si_pid != host;
  if (host > 0 && (fromProcess || signal == SIGHUP)) kill(host, signal);
}

/// Forwards signals to the host while it exists.
class SignalForwarding {
 public:
  /// Holds them back until `start`, so that none is lost around the fork.
  SignalForwarding() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : forwardedSignals) sigaddset(&held, signal);
    sigprocmask(SIG_BLOCK, &held, &mask_);
  }
  ~SignalForwarding() {
    host = 0;
    release();
    for (const auto& [signal, action] : previous_) sigaction(signal, &action, nullptr);
  }
  SignalForwarding(const SignalForwarding&) = delete;
  SignalForwarding& operator=(const SignalForwarding&) = delete;

  void release() const { sigprocmask(SIG_SETMASK, &mask_, nullptr); }

  void start(pid_t process) {
    host = process;
    struct sigaction action{};
    action.sa_sigaction = forward;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    for (const int signal : forwardedSignals) sigaction(signal, &action, &previous_[signal]);
    release();
  }

 private:
  sigset_t mask_{};
  std::map<int, struct sigaction> previous_;
};

/// Sends errno through `report` if the command cannot be started.
[[noreturn]] void becomeHost(std::vector<std::string> command,
                             const std::map<std::string, std::string>& variables, int report) {
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  // oclsp ignores SIGPIPE, which the host would inherit.
  std::signal(SIGPIPE, SIG_DFL);
  std::vector<char*> words(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) words[i] = command[i].data();
  execvp(words.front(), words.data());
  const int error = errno;
  [[maybe_unused]] const ssize_t written = write(report, &error, sizeof error);
  _exit(error == ENOENT ? 127 : 126);
}

}  // namespace

HostEnd runHost(const std::vector<std::string>& command,
                const std::map<std::string, std::string>& variables) {
  std::array<int, 2> report{};
  if (pipe(report.data()) != 0) fail("cannot start " + command.front());
  for (const int end : report) fcntl(end, F_SETFD, FD_CLOEXEC);
  // With SIGCHLD ignored by our own parent, there would be no status to wait for.
  std::signal(SIGCHLD, SIG_DFL);
  SignalForwarding forwarding;
  const pid_t process = fork();
  if (process < 0) fail("cannot start " + command.front());
  if (process == 0) {
    forwarding.release();
    becomeHost(command, variables, report[1]);
  }
  forwarding.start(process);
  close(report[1]);
  int error = 0;
  const bool started = read(report[0], &error, sizeof error) <= 0;
  close(report[0]);
  int status = 0;
  while (waitpid(process, &status, 0) < 0) {
    if (errno != EINTR) fail("cannot wait for " + command.front());
  }
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
          started ? "" : lowercase(std::strerror(error))};
}

TemporaryFile::TemporaryFile(const std::string& prefix)
    : path_(prefix + "XXXXXX"), descriptor_(mkostemp(path_.data(), O_CLOEXEC)) {
  if (descriptor_ < 0) fail("cannot create a file in " + std::string(parentOf(prefix)));
}

TemporaryFile::~TemporaryFile() {
  close(descriptor_);
  if (!path_.empty()) unlink(path_.c_str());
}

void TemporaryFile::replace(const std::string& target, std::string_view content) {
  while (!content.empty()) {
    const ssize_t count = write(descriptor_, content.data(), content.size());
    if (count < 0 && errno != EINTR) fail("cannot write " + target);
    if (count > 0) content.remove_prefix(static_cast<size_t>(count));
  }
  const mode_t mask = umask(0);
  umask(mask);
  fchmod(descriptor_, 0666U & ~mask);
  if (fsync(descriptor_) != 0 || std::rename(path_.c_str(), target.c_str()) != 0)
    fail("cannot write " + target);
  path_.clear();
}

std::string temporaryFolder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? canonicalPath(folder) : "/tmp";
}

void withFolderLocked(const std::string& folder, const std::function<void()>& action) {
  const std::unique_ptr<DIR, void (*)(DIR*)> stream(opendir(folder.c_str()),
                                                    [](DIR* open) { closedir(open); });
  // Where the file system has no locks, going on without one is better than losing the recording.
  if (stream) flock(dirfd(stream.get()), LOCK_EX);
  action();
}

}  // namespace oclsp
