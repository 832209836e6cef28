#include "base/os/supervisor.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
#include <libproc.h>
#endif

#include "base/os/file_writing.hpp"
#include "base/os/posix/posix.hpp"
#include "base/os/process.hpp"
#include "base/os/work_limits.hpp"

namespace oclsp {

struct SupervisorPipes {
  Pipe signals;
  /// Carries the time allowed for the work that begins, or 0 when it ends.
  Pipe activity;
  /// What the child prints.
  Pipe output;
  /// Closes when the parent has gone.
  Pipe lifeline;
};

namespace {

constexpr std::array caughtSignals{SIGCHLD, SIGTERM, SIGINT, SIGHUP};
#ifdef POLLRDHUP
constexpr short hangUp = POLLHUP | POLLRDHUP;
#else
constexpr short hangUp = POLLHUP;
#endif

int signalPipe = -1;

template <typename Value>
void put(int pipe, Value value) {
  while (write(pipe, &value, sizeof value) < 0 && errno == EINTR) {
  }
}

template <typename Value>
std::optional<Value> take(const Pipe& pipe) {
  Value value{};
  if (read(pipe.readEnd.get(), &value, sizeof value) != sizeof value) return std::nullopt;
  return value;
}

void noteSignal(int signal) {
  const int saved = errno;
  put(signalPipe, signal);
  errno = saved;
}

bool openForPolling(Pipe& pipe) {
  return pipe.open() && fcntl(pipe.readEnd.get(), F_SETFL, O_NONBLOCK) == 0;
}

/// Resident memory, since GPU drivers reserve far more address space than they use.
uint64_t residentBytes(pid_t process) {
#ifdef __APPLE__
  proc_taskinfo task{};
  proc_pidinfo(process, PROC_PIDTASKINFO, 0, &task, sizeof task);
  return task.pti_resident_size;
#else
  uint64_t pages = 0;
  uint64_t residentPages = 0;
  std::ifstream("/proc/" + std::to_string(process) + "/statm") >> pages >> residentPages;
  return residentPages * static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
#endif
}

void endProcess(pid_t process) {
  kill(process, SIGKILL);
  while (waitpid(process, nullptr, 0) < 0 && errno == EINTR) {
  }
}

/// The parent's view of the child.
class Watch {
 public:
  Watch(pid_t child, const SupervisorPipes& pipes, uint64_t memoryBytes)
      : child_(child), pipes_(pipes), limits_(memoryBytes) {}

  std::optional<SupervisedEnd> untilTheEnd(int serverInput) {
    std::array<pollfd, 4> watched{{{serverInput, hangUp, 0},
                                   {pipes_.signals.readEnd.get(), POLLIN, 0},
                                   {pipes_.activity.readEnd.get(), POLLIN, 0},
                                   {pipes_.output.readEnd.get(), POLLIN, 0}}};
    while (true) {
      if (poll(watched.data(), watched.size(), limits_.working() ? WorkLimits::checkMilliseconds : -1) < 0)
        continue;
      if (watched[0].revents != 0) return std::nullopt;
      catchUp();
      auto death = signalled();
      if (!death && limits_.checkIsDue()) death = limits_.check(residentBytes(child_), childIsStopped());
      if (!death) continue;
      death->lastOutput = std::move(outputTail_);
      return death;
    }
  }

 private:
  void catchUp() {
    while (const auto allowed = take<int64_t>(pipes_.activity)) {
      limits_.note(*allowed);
      if (limits_.working()) outputTail_.clear();
    }
    std::array<char, 65536> chunk;
    const ssize_t count = read(pipes_.output.readEnd.get(), chunk.data(), chunk.size());
    if (count > 0) appendToTail(outputTail_, {chunk.data(), static_cast<size_t>(count)});
  }

  std::optional<SupervisedEnd> signalled() {
    const auto signal = take<int>(pipes_.signals);
    if (!signal) return std::nullopt;
    if (*signal != SIGCHLD) return SupervisedEnd{.cause = "was ended by " + signalName(*signal)};

    // The child stays unreaped, so that the id of its group is still safe to signal.
    siginfo_t end{};
    waitid(P_PID, static_cast<id_t>(child_), &end, WEXITED | WNOHANG | WNOWAIT);
    // macOS also tells of a child that has only stopped.
    if (end.si_pid == 0 || end.si_code == CLD_STOPPED) return std::nullopt;
    catchUp();
    const ProcessEnd how = end.si_code == CLD_EXITED ? ProcessEnd{ExitKind::Exited, end.si_status}
                                                     : endedBySignal(end.si_status);
    return SupervisedEnd{.crashed = limits_.working() && how.kind != ExitKind::Killed,
                         .cause = how.describe()};
  }

  bool childIsStopped() const {
    siginfo_t state{};
    waitid(P_PID, static_cast<id_t>(child_), &state, WSTOPPED | WNOHANG | WNOWAIT);
    return state.si_pid != 0;
  }

  pid_t child_;
  const SupervisorPipes& pipes_;
  WorkLimits limits_;
  std::string outputTail_;
};

[[noreturn]] void becomeChild(SupervisorPipes& pipes, const std::function<void()>& work) {
  setpgid(0, 0);
  for (const int signal : caughtSignals) std::signal(signal, SIG_DFL);
  disableCoreDumps();
  dup2(pipes.output.writeEnd.get(), STDOUT_FILENO);
  dup2(pipes.output.writeEnd.get(), STDERR_FILENO);
  close(pipes.lifeline.writeEnd.release());
  work();
  // Drivers' exit handlers can crash or hang.
  exitImmediately(0);
}

[[noreturn]] void cleanUpIfParentDies(Pipe& lifeline, pid_t child, const Path& folder) {
  // What kills the parent's process group must not reach this process.
  setpgid(0, 0);
  for (const int signal : caughtSignals) std::signal(signal, SIG_IGN);
  close(lifeline.writeEnd.release());
  while (!take<char>(lifeline) && errno == EINTR) errno = 0;
  kill(-child, SIGKILL);
  removeTree(folder);
  exitImmediately(0);
}

}  // namespace

Supervisor::Supervisor(uint64_t memoryBytes)
    : memoryBytes_(memoryBytes), pipes_(std::make_unique<SupervisorPipes>()) {
  if (!openForPolling(pipes_->signals)) return;
  signalPipe = pipes_->signals.writeEnd.get();
  for (const int signal : caughtSignals) std::signal(signal, noteSignal);
}

Supervisor::~Supervisor() = default;

std::optional<SupervisedEnd> Supervisor::run(const ParentChannel& channel, const Path& folder,
                                             const std::function<void()>& work) {
  const bool ready = signalPipe >= 0 && openForPolling(pipes_->activity) && openForPolling(pipes_->output) &&
                     pipes_->lifeline.open();
  const pid_t child = ready ? fork() : -1;
  if (child < 0) {
    const ProcessEnd end{ExitKind::NotStarted, errno};
    removeTree(folder);
    return SupervisedEnd{.cause = end.describe()};
  }
  if (child == 0) becomeChild(*pipes_, work);

  // Both processes set the group, since either may run first.
  setpgid(child, child);
  const pid_t cleaner = fork();
  if (cleaner == 0) cleanUpIfParentDies(pipes_->lifeline, child, folder);
  auto death = Watch(child, *pipes_, memoryBytes_).untilTheEnd(channel.input_);
  kill(-child, SIGKILL);
  endProcess(child);
  removeTree(folder);
  if (cleaner > 0) endProcess(cleaner);
  return death;
}

void Supervisor::tellParent(int64_t allowedMilliseconds) const {
  put(pipes_->activity.writeEnd.get(), allowedMilliseconds);
}

bool Supervisor::memoryIsHalfUsed() const {
  return residentBytes(getpid()) > memoryBytes_ / 2;
}

}  // namespace oclsp
