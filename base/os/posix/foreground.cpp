#include "base/os/foreground.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>

#include <sys/wait.h>
#include <unistd.h>

#include "base/os/posix/posix.hpp"
#include "base/os/process.hpp"

namespace oclsp {
namespace {

constexpr std::array forwardedSignals = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
constexpr std::array crashSignals = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};

std::atomic<pid_t> foregroundProcess = 0;

void forwardSignal(int signal, siginfo_t* info, void*) {
  // What the terminal sends has reached the command already, since it is in the same process group.
  const bool fromProcess = info->si_pid != 0 && info->si_pid != foregroundProcess;
  if (foregroundProcess > 0 && (fromProcess || signal == SIGHUP)) kill(foregroundProcess, signal);
}

/// Forwards signals to the command while it exists.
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
    foregroundProcess = 0;
    release();
    for (const auto& [signal, action] : previous_) sigaction(signal, &action, nullptr);
  }
  SignalForwarding(const SignalForwarding&) = delete;
  SignalForwarding& operator=(const SignalForwarding&) = delete;

  void release() const { sigprocmask(SIG_SETMASK, &mask_, nullptr); }

  void start(pid_t process) {
    foregroundProcess = process;
    struct sigaction action{};
    action.sa_sigaction = forwardSignal;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    for (const int signal : forwardedSignals) sigaction(signal, &action, &previous_[signal]);
    release();
  }

 private:
  sigset_t mask_{};
  std::map<int, struct sigaction> previous_;
};

/// Sends errno through `report` if the command cannot be started.
[[noreturn]] void becomeCommand(const std::vector<std::string>& command,
                                const std::map<std::string, std::string>& variables, int report) {
  for (const auto& [name, value] : variables) setEnvironmentVariable(name.c_str(), value);
  // oclsp ignores SIGPIPE, which the command would inherit.
  std::signal(SIGPIPE, SIG_DFL);
  const std::vector<char*> words = argumentVector(command);
  execvp(words.front(), words.data());
  const int error = errno;
  [[maybe_unused]] const ssize_t written = write(report, &error, sizeof error);
  _exit(error == ENOENT ? 127 : 126);
}

}  // namespace

ForegroundEnd runInForeground(const std::vector<std::string>& command,
                              const std::map<std::string, std::string>& variables) {
  Pipe report;
  if (!report.open()) throwSystemError("cannot start " + command.front());
  // With SIGCHLD ignored by our own parent, there would be no status to wait for.
  std::signal(SIGCHLD, SIG_DFL);
  SignalForwarding forwarding;
  const pid_t process = fork();
  if (process < 0) throwSystemError("cannot start " + command.front());
  if (process == 0) {
    forwarding.release();
    becomeCommand(command, variables, report.writeEnd.get());
  }
  forwarding.start(process);
  report.writeEnd = Descriptor();
  int error = 0;
  const bool started = read(report.readEnd.get(), &error, sizeof error) <= 0;
  int status = 0;
  while (waitpid(process, &status, 0) < 0) {
    if (errno != EINTR) throwSystemError("cannot wait for " + command.front());
  }
  const int code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  const bool crashed = std::ranges::count(crashSignals, code - 128) > 0;
  return {code, started ? "" : errorText(error), crashed ? signalName(code - 128) : ""};
}

}  // namespace oclsp
