#include "base/child_process.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <deque>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/process.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

using Channel = boost::asio::posix::stream_descriptor;

constexpr size_t errorTailBytes = 8192;
constexpr Milliseconds timeToTidyUp{1000};
/// A descendant may keep writing to an ended process's streams, so what is read after the end is bounded.
constexpr int readsAfterExit = 32;

void adopt(Channel& channel, Descriptor descriptor) {
  fcntl(descriptor.get(), F_SETFL, O_NONBLOCK);
  channel.assign(descriptor.release());
}

void shut(Channel& channel) {
  boost::system::error_code ignored;
  (void)channel.close(ignored);
}

bool shouldRetry() {
  return errno == EAGAIN || errno == EINTR;
}

}  // namespace

std::string ProcessEnd::describe() const {
  if (kind == Kind::Exited) return "exited with status " + std::to_string(code);
  if (kind == Kind::Signalled) return "was killed by " + signalName(code);
  return "could not be started: " + lowercase(std::strerror(code));
}

/// Pending waits keep it alive after its owner has gone, until the process is reaped.
struct ChildProcess::State : std::enable_shared_from_this<State> {
  State(EventLoop& loop, Callbacks callbacks)
      : callbacks(std::move(callbacks)),
        input(loop.context()),
        output(loop.context()),
        errorOutput(loop.context()),
        exitNotice(loop.context()),
        killTimer(loop) {}

  /// The process is still there only when the loop is being destroyed.
  ~State() {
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
      if (count == 0 || !shouldRetry()) shut(channel);
      return false;
    }
    const std::string_view bytes(chunk.data(), static_cast<size_t>(count));
    if (&channel == &errorOutput) {
      errorTail += bytes;
      if (errorTail.size() > errorTailBytes) errorTail.erase(0, errorTail.size() - errorTailBytes);
    } else if (!abandoned && callbacks.output) {
      callbacks.output(bytes);
    }
    return true;
  }

  void flush() {
    while (input.is_open() && !unwritten.empty()) {
      const std::string_view rest = std::string_view(unwritten.front()).substr(writtenOfFirst);
      const ssize_t count = ::write(input.native_handle(), rest.data(), rest.size());
      if (count < 0 && shouldRetry()) return when(input, Channel::wait_write, [this] { flush(); });
      if (count < 0) break;
      writtenOfFirst += static_cast<size_t>(count);
      if (writtenOfFirst < unwritten.front().size()) continue;
      unwritten.pop_front();
      writtenOfFirst = 0;
    }
    if (closingInput || !unwritten.empty()) shut(input);
    unwritten.clear();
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
    if (WIFSIGNALED(status)) return report({ProcessEnd::Kind::Signalled, WTERMSIG(status), errorTail});
    report({ProcessEnd::Kind::Exited, WEXITSTATUS(status), errorTail});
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

  Callbacks callbacks;
  Channel input;
  Channel output;
  Channel errorOutput;
  Channel exitNotice;
  Timer killTimer;
  /// 0 unless there is a process to reap.
  pid_t id = 0;
  std::deque<std::string> unwritten;
  size_t writtenOfFirst = 0;
  std::string errorTail;
  bool closingInput = false;
  bool abandoned = false;
};

ChildProcess::ChildProcess(EventLoop& loop, const std::vector<std::string>& command, Callbacks callbacks)
    : state_(std::make_shared<State>(loop, std::move(callbacks))) {
  SpawnedProcess process = spawnProcess(command);
  if (process.error == 0) {
    state_->start(std::move(process));
  } else {
    loop.post(
        [state = state_, error = process.error] { state->report({ProcessEnd::Kind::NotStarted, error}); });
  }
}

ChildProcess::~ChildProcess() {
  state_->abandon();
}

void ChildProcess::write(std::string bytes) {
  state_->unwritten.push_back(std::move(bytes));
  if (state_->unwritten.size() == 1) state_->flush();
}

void ChildProcess::closeInput() {
  state_->closingInput = true;
  if (state_->unwritten.empty()) state_->flush();
}

}  // namespace oclsp
