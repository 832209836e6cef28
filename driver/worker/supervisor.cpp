#include "driver/worker/supervisor.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <string>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
#include <libproc.h>
#endif

#include "base/child_process.hpp"
#include "base/strings.hpp"
#include "driver/wire/tuning.hpp"

namespace oclsp {
namespace {

using Clock = std::chrono::steady_clock;
using Reason = wire::Died::Reason;

constexpr std::array caughtSignals{SIGCHLD, SIGTERM, SIGINT, SIGHUP};
constexpr int checkMilliseconds = 50;
/// A longer gap between two checks means that the machine or these processes were suspended.
constexpr std::chrono::milliseconds longestGap{500};
constexpr size_t outputTailBytes = 8192;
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
  Watch(pid_t child, const Pipe& signals, const Pipe& activity, const Pipe& output)
      : child_(child), signals_(signals), activity_(activity), output_(output) {}

  std::optional<wire::Died> untilTheEnd(int serverInput) {
    std::array<pollfd, 4> watched{{{serverInput, hangUp, 0},
                                   {signals_.readEnd.get(), POLLIN, 0},
                                   {activity_.readEnd.get(), POLLIN, 0},
                                   {output_.readEnd.get(), POLLIN, 0}}};
    while (true) {
      if (poll(watched.data(), watched.size(), deadline_ ? checkMilliseconds : -1) < 0) continue;
      if (watched[0].revents != 0) return std::nullopt;
      catchUp();
      auto death = signalled();
      if (!death) death = pastLimit();
      if (!death) continue;
      death->lastOutput = std::move(outputTail_);
      return death;
    }
  }

 private:
  void catchUp() {
    while (const auto allowed = take<int64_t>(activity_)) {
      deadline_.reset();
      if (*allowed == 0) continue;
      lastCheck_ = Clock::now();
      deadline_ = lastCheck_ + std::chrono::milliseconds(*allowed);
      outputTail_.clear();
    }
    std::array<char, 65536> chunk;
    const ssize_t count = read(output_.readEnd.get(), chunk.data(), chunk.size());
    if (count > 0) outputTail_.append(chunk.data(), static_cast<size_t>(count));
    if (outputTail_.size() > outputTailBytes) outputTail_.erase(0, outputTail_.size() - outputTailBytes);
  }

  std::optional<wire::Died> signalled() {
    const auto signal = take<int>(signals_);
    if (!signal) return std::nullopt;
    if (*signal != SIGCHLD) return wire::Died{Reason::Outside, "was ended by " + signalName(*signal)};

    // The child stays unreaped, so that the id of its group is still safe to signal.
    siginfo_t end{};
    waitid(P_PID, static_cast<id_t>(child_), &end, WEXITED | WNOHANG | WNOWAIT);
    if (end.si_pid == 0) return std::nullopt;
    catchUp();
    const bool exited = end.si_code == CLD_EXITED;
    const int code = end.si_status;
    const bool sent = !exited && (code == SIGKILL || code == SIGTERM || code == SIGINT || code == SIGHUP);
    const ProcessEnd how{exited ? ProcessEnd::Kind::Exited : ProcessEnd::Kind::Signalled, code};
    return wire::Died{sent || !deadline_ ? Reason::Outside : Reason::Crash, how.describe()};
  }

  bool childIsStopped() const {
    siginfo_t state{};
    waitid(P_PID, static_cast<id_t>(child_), &state, WSTOPPED | WNOHANG | WNOWAIT);
    return state.si_pid != 0;
  }

  std::optional<wire::Died> pastLimit() {
    const auto now = Clock::now();
    const auto gap = now - lastCheck_;
    if (!deadline_ || gap < std::chrono::milliseconds(checkMilliseconds / 2)) return std::nullopt;
    lastCheck_ = now;
    if (gap > longestGap || childIsStopped()) *deadline_ += gap;
    if (now > *deadline_) return wire::Died{Reason::Deadline, "did not answer in time"};
    const uint64_t limit = tuning::workerMemoryBytes();
    if (residentBytes(child_) <= limit) return std::nullopt;
    return wire::Died{Reason::Crash, "used more than " + readableBytes(limit) + " of memory"};
  }

  pid_t child_;
  const Pipe& signals_;
  const Pipe& activity_;
  const Pipe& output_;
  /// Set during work.
  std::optional<Clock::time_point> deadline_;
  Clock::time_point lastCheck_;
  std::string outputTail_;
};

}  // namespace

Supervisor::Supervisor() {
  if (!openForPolling(signals_)) return;
  signalPipe = signals_.writeEnd.get();
  for (const int signal : caughtSignals) std::signal(signal, noteSignal);
}

std::optional<wire::Died> Supervisor::run(int serverInput, const PrivateFolder& folder,
                                          const std::function<void()>& work) {
  const bool ready =
      signalPipe >= 0 && openForPolling(activity_) && openForPolling(output_) && lifeline_.open();
  const pid_t child = ready ? fork() : -1;
  if (child < 0) {
    const ProcessEnd end{ProcessEnd::Kind::NotStarted, errno};
    folder.remove();
    return wire::Died{Reason::Outside, end.describe()};
  }
  if (child == 0) becomeChild(work);

  // Both processes set the group, since either may run first.
  setpgid(child, child);
  const pid_t janitor = fork();
  if (janitor == 0) becomeJanitor(child, folder);
  auto death = Watch(child, signals_, activity_, output_).untilTheEnd(serverInput);
  kill(-child, SIGKILL);
  endProcess(child);
  folder.remove();
  if (janitor > 0) endProcess(janitor);
  return death;
}

void Supervisor::becomeChild(const std::function<void()>& work) {
  setpgid(0, 0);
  for (const int signal : caughtSignals) std::signal(signal, SIG_DFL);
  const rlimit noCoreDump{0, 0};
  setrlimit(RLIMIT_CORE, &noCoreDump);
  dup2(output_.writeEnd.get(), STDOUT_FILENO);
  dup2(output_.writeEnd.get(), STDERR_FILENO);
  close(lifeline_.writeEnd.release());
  work();
  // Drivers' exit handlers can crash or hang.
  _exit(0);
}

void Supervisor::becomeJanitor(int child, const PrivateFolder& folder) {
  // What kills the parent's process group must not reach the janitor.
  setpgid(0, 0);
  for (const int signal : caughtSignals) std::signal(signal, SIG_IGN);
  close(lifeline_.writeEnd.release());
  while (!take<char>(lifeline_) && errno == EINTR) errno = 0;
  kill(-child, SIGKILL);
  folder.remove();
  _exit(0);
}

void Supervisor::beginWork(std::chrono::milliseconds timeout) const {
  constexpr int64_t year = int64_t{365} * 24 * 3600 * 1000;
  put(activity_.writeEnd.get(), std::clamp<int64_t>(timeout.count(), 1, year));
}

void Supervisor::endWork() const {
  put(activity_.writeEnd.get(), int64_t{0});
}

bool Supervisor::memoryIsHalfUsed() const {
  return residentBytes(getpid()) > tuning::workerMemoryBytes() / 2;
}

}  // namespace oclsp
