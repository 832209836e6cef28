#include "base/os/child_process.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <thread>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/os/files.hpp"
#include "base/os/posix/posix.hpp"
#include "base/os/process.hpp"

namespace oclsp {
namespace {

using Channel = boost::asio::posix::stream_descriptor;

constexpr Milliseconds timeToTidyUp{1000};
/// A descendant may keep writing to an ended process's streams, so what is read after the end is bounded.
constexpr int readsAfterExit = 32;

struct SpawnedProcess {
  /// Why it could not be started, as errno, or 0.
  int error = 0;
  pid_t id = 0;
  Descriptor input;
  Descriptor output;
  Descriptor errorOutput;
  /// Becomes readable once the process can be waited for without blocking.
  Descriptor exitNotice;
};

/// The process inherits no descriptor but its three streams, and no blocked or ignored signal.
int spawnWithStreams(pid_t& id, const std::vector<std::string>& command, const std::array<int, 3>& streams) {
  const std::vector<char*> arguments = argumentVector(command);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int target = 0; target < 3; ++target)
    posix_spawn_file_actions_adddup2(&actions, streams[target], target);
  short flags = POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK;
#ifdef __APPLE__
  flags |= POSIX_SPAWN_CLOEXEC_DEFAULT;
#else
  // The call that closes all of them is newer than the C library of many systems.
  for (FolderReader open(Path("/proc/self/fd")); const auto entry = open.next();) {
    const int number = std::stoi(std::string(entry->path.fileName()));
    if (number > STDERR_FILENO && fcntl(number, F_GETFD) == 0)
      posix_spawn_file_actions_addclose(&actions, number);
  }
#endif

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, flags);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);

  const int error =
      posix_spawnp(&id, arguments[0], &actions, &attributes, arguments.data(), currentEnvironment());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

/// A thread does what a SIGCHLD handler would, without interrupting the system calls of other threads. It
/// leaves the process unreaped, so that its id stays safe to signal.
void closeOnExit(pid_t id, Descriptor notice) {
  std::thread([id, notice = std::move(notice)] {
    siginfo_t details{};
    while (true) {
      const bool failed = waitid(P_PID, static_cast<id_t>(id), &details, WEXITED | WNOWAIT) != 0;
      if (failed ? errno != EINTR : details.si_code != CLD_STOPPED) return;
      // macOS also tells of a process that has only stopped, and does so again at each call.
      if (!failed) std::this_thread::sleep_for(Milliseconds(100));
    }
  }).detach();
}

SpawnedProcess spawnProcess(const std::vector<std::string>& command) {
  if (command.empty()) return {ENOENT};
  // Writing to a dead child must not end this process, and an inherited SIG_IGN would lose exit statuses.
  ignoreBrokenPipes();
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

void adopt(Channel& channel, Descriptor descriptor) {
  fcntl(descriptor.get(), F_SETFL, O_NONBLOCK);
  channel.assign(descriptor.release());
}

void shut(Channel& channel) {
  boost::system::error_code ignored;
  (void)channel.close(ignored);
}

}  // namespace

std::string ProcessEnd::describe() const {
  if (kind == ExitKind::Exited) return "exited with status " + std::to_string(code);
  if (kind == ExitKind::NotStarted) return "could not be started: " + errorText(code);
  return "was killed by " + signalName(code);
}

/// Pending waits keep it alive after its owner has gone, until the process is reaped.
struct ChildProcess::RunningProcess : std::enable_shared_from_this<RunningProcess> {
  RunningProcess(EventLoop& loop, ProcessCallbacks callbacks)
      : callbacks(std::move(callbacks)),
        input(loop.context()),
        output(loop.context()),
        errorOutput(loop.context()),
        exitNotice(loop.context()),
        killTimer(loop) {}

  /// The process is still there only when the loop is being destroyed.
  ~RunningProcess() {
    if (id == 0) return;
    if (!endsWithin(timeToTidyUp)) kill(id, SIGKILL);
    if (endsWithin(timeToTidyUp)) waitpid(id, nullptr, 0);
  }

  bool endsWithin(Milliseconds time) {
    pollfd watched{exitNotice.native_handle(), POLLIN, 0};
    return poll(&watched, 1, static_cast<int>(time.count())) > 0;
  }

  void when(Channel& channel, Channel::wait_type ready, std::function<void()> task) {
    channel.async_wait(
        ready, [self = shared_from_this(), task = std::move(task)](const boost::system::error_code& error) {
          if (!error) task();
        });
  }

  void start(SpawnedProcess process) {
    id = process.id;
    adopt(input, std::move(process.input));
    adopt(output, std::move(process.output));
    adopt(errorOutput, std::move(process.errorOutput));
    adopt(exitNotice, std::move(process.exitNotice));
    keepReading(output);
    keepReading(errorOutput);
    awaitExit();
  }

  /// Asio may hand a new descriptor an event of one that was just closed, and reaping a live process would
  /// block the loop for ever.
  void awaitExit() {
    when(exitNotice, Channel::wait_read, [this] { endsWithin(Milliseconds(0)) ? reap() : awaitExit(); });
  }

  void keepReading(Channel& channel) {
    if (!channel.is_open()) return;
    when(channel, Channel::wait_read, [this, &channel] {
      readOnce(channel);
      keepReading(channel);
    });
  }

  /// Returns whether there was anything.
  bool readOnce(Channel& channel) {
    if (!channel.is_open()) return false;
    std::array<char, 65536> chunk;
    const ssize_t count = read(channel.native_handle(), chunk.data(), chunk.size());
    if (count <= 0) {
      if (count == 0 || (errno != EAGAIN && errno != EINTR)) shut(channel);
      return false;
    }
    const std::string_view bytes(chunk.data(), static_cast<size_t>(count));
    if (&channel == &errorOutput) {
      appendToTail(errorTail, bytes);
    } else if (!abandoned && callbacks.output) {
      callbacks.output(bytes);
    }
    return true;
  }

  void flush() {
    const bool open = unwritten.flushTo(input.native_handle());
    if (unwritten.size() > 0) return when(input, Channel::wait_write, [this] { flush(); });
    if (closingInput || !open) shut(input);
  }

  void reap() {
    int status = 0;
    waitpid(std::exchange(id, 0), &status, 0);
    killTimer.cancel();
    for (Channel* channel : {&output, &errorOutput}) {
      for (int reads = 0; reads < readsAfterExit && readOnce(*channel); ++reads) {
      }
    }
    for (Channel* channel : {&input, &output, &errorOutput, &exitNotice}) shut(*channel);
    ProcessEnd end = WIFSIGNALED(status) ? endedBySignal(WTERMSIG(status))
                                         : ProcessEnd{ExitKind::Exited, WEXITSTATUS(status)};
    end.lastErrorOutput = errorTail;
    report(end);
  }

  void report(const ProcessEnd& end) const {
    if (!abandoned && callbacks.ended) callbacks.ended(end);
  }

  void abandon() {
    abandoned = true;
    if (id == 0) return;
    for (Channel* channel : {&input, &output, &errorOutput}) shut(*channel);
    kill(id, SIGTERM);
    killTimer.start(timeToTidyUp, [this] { kill(id, SIGKILL); });
  }

  ProcessCallbacks callbacks;
  Channel input;
  Channel output;
  Channel errorOutput;
  Channel exitNotice;
  Timer killTimer;
  /// 0 unless there is a process to reap.
  pid_t id = 0;
  WriteQueue unwritten;
  std::string errorTail;
  bool closingInput = false;
  bool abandoned = false;
};

ChildProcess::ChildProcess(EventLoop& loop, const std::vector<std::string>& command,
                           ProcessCallbacks callbacks)
    : process_(std::make_shared<RunningProcess>(loop, std::move(callbacks))) {
  SpawnedProcess process = spawnProcess(command);
  if (process.error == 0) {
    process_->start(std::move(process));
  } else {
    loop.post(
        [running = process_, error = process.error] { running->report({ExitKind::NotStarted, error}); });
  }
}

ChildProcess::~ChildProcess() {
  process_->abandon();
}

void ChildProcess::write(std::string bytes) {
  const bool wasIdle = process_->unwritten.size() == 0;
  process_->unwritten.push(std::move(bytes));
  if (wasIdle) process_->flush();
}

void ChildProcess::closeInput() {
  process_->closingInput = true;
  if (process_->unwritten.size() == 0) process_->flush();
}

}  // namespace oclsp
